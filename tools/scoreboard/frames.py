"""How many frames that are filled from parameters go, and the remarks on those that stay."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tools import ptx_text
from tools.optimizer import Optimizer
from tools.scoreboard.measure import Subject
from tools.table import print_table

FRAME_PASSES = ("forward-copies", "forward-params", "promote-locals")


def fates_of(optimize: Optimizer, subject: Subject, *flags: str) -> Iterator[str | None]:
    """For each such frame: None if it went, or else why it stayed, without names and numbers."""
    original = subject.path.read_bytes()
    if b".local" not in original:
        return
    functions = ptx_text.functions(original).items()
    filled = [name for name, text in functions if ptx_text.fills_frame_from_parameters(text)]
    if not filled:
        return
    optimized, messages = optimize.with_messages(original, *flags)
    left = ptx_text.functions(optimized)
    missed = [message for message in messages if message["kind"] == "missed"]
    for name in filled:
        reasons = (
            f"{each}: {message['text']}"
            for each in FRAME_PASSES
            for message in missed
            if message.get("function") == name and message["pass"] == each
        )
        reason = re.sub(r"[\w$%]*[_$%]\w+|\b\d+\b", "_", next(reasons, "no remark"))
        yield reason if ptx_text.has_frame(left.get(name, "")) else None


def print_frames(optimize: Optimizer, subjects: Sequence[Subject], *flags: str) -> None:
    fates = {subject.name: list(fates_of(optimize, subject, *flags)) for subject in subjects}
    every = [fate for module in fates.values() for fate in module]
    rows = [*((name, module) for name, module in fates.items() if module), ("all", every)]
    print_table(
        ["module", "frames filled from parameters", "gone"],
        ([name, len(module), module.count(None)] for name, module in rows),
    )
    reasons = Counter(fate for fate in every if fate)
    if reasons:
        print_table(["why the others stay", "frames"], reasons.most_common())
