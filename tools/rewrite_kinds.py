"""Rewrites that the name of their pass does not tell apart, known by their remarks."""

import re

KINDS = {
    "a test of overlap at the entry": "what the launch writes is apart",
    "a test of overlap before a loop": "a loop has a fast path",
    "a comparison of pointers": " differs from ",
    "a test of alignment": r"\d divides ",
    "a widened loop of bytes": "the loop moves",
}


def names_of(pass_name: str, remark: str) -> list[str]:
    """The pass, and the kinds that an applied remark shows."""
    return [pass_name, *(kind for kind, words in KINDS.items() if re.search(words, remark))]
