"""A rough reading of compilers' PTX that owes nothing to ptxopt's parser."""

import re

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
REGISTER = re.compile(r"%\w+")


def without_comments(ptx: bytes) -> str:
    return COMMENT.sub("", ptx.decode(errors="replace"))


def functions(ptx: bytes) -> dict[str, str]:
    """The text of each defined function, up to the next function."""
    pieces = re.split(r"(?=\.(?:entry|func)\b)", without_comments(ptx))
    heads = (re.match(r"\.\w+\s*(?:\([^)]*\)\s*)?([\w$%]+)[^;{]*\{", piece) for piece in pieces[1:])
    return {head[1]: head.string for head in heads if head}


def changed_kernels(before: bytes, after: bytes) -> list[str]:
    """Kernels whose text differs, or that make calls in a module where a function's does."""
    old, new = functions(before), functions(after)
    changed = {name for name in old if old[name] != new.get(name)}
    callee_changed = any(old[name].startswith(".func") for name in changed)
    return [
        name
        for name, text in old.items()
        if text.startswith(".entry")
        and (name in changed or (callee_changed and re.search(r"\bcall\b", text)))
    ]


def has_frame(function: str) -> bool:
    return re.search(r"^\s*\.local\b", function, re.MULTILINE) is not None


def fills_frame_from_parameters(function: str) -> bool:
    """Whether a value from `ld.param`, or a `mov` of one, is stored in the frame."""
    if not has_frame(function):
        return False
    loaded = re.findall(r"\bld\.param\S*\s+([^;\[]*)\[(?!retval)", function)
    held = set(REGISTER.findall(" ".join(loaded)))
    for written, read in re.findall(r"\bmov\.\S*\s+(\{[^}]*\}|\S+),([^;]*);", function):
        if not held.isdisjoint(REGISTER.findall(read)):
            held.update(REGISTER.findall(written))
    stored = re.findall(r"\bst(?:\.local\S*\s+\[|\S*\s+\[%SP)[^\]]*\]([^;]*);", function)
    return not held.isdisjoint(REGISTER.findall(" ".join(stored)))
