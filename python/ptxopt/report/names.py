"""C++ names, cut to a length that a table can hold."""

import re

ANONYMOUS = "(anonymous namespace)::"


def _to_depth(name: str, most: int) -> str:
    """The name with all that is nested deeper in brackets replaced by an ellipsis."""
    kept: list[str] = []
    depth = 0
    for letter in name:
        depth -= letter in ">)" and depth > 0
        if depth <= most:
            kept.append(letter)
        elif kept[-1] != "…":
            kept.append("…")
        depth += letter in "<("
    return "".join(kept)


def _without_parameters(name: str) -> str:
    depth = 0
    for position in reversed(range(len(name) if name.endswith(")") else 0)):
        depth += (name[position] == ")") - (name[position] == "(")
        if depth == 0:
            return name[:position]
    return name


def _without_namespaces(name: str) -> str:
    return re.sub(r"(?:\w+::)+(?=\w+(?:[<(,>*& ]|$))", "", name)


def shortened(demangled: str, width: int) -> str:
    """Drops what tells least first: parameters, namespaces, then inner template arguments."""
    if len(demangled) <= width:
        return demangled
    name = _without_parameters(demangled.removeprefix("void ").replace(ANONYMOUS, ""))
    if len(name) > width:
        name = _without_namespaces(name)
    # A launcher's kernels differ only in its arguments' arguments, so those stay, if only in part.
    for depth in (4, 3, 2):
        name = name if len(name) <= width else _to_depth(name, depth)
    return name if len(name) <= width else name[: width - 1] + "…"
