"""The one way to count SASS, from nvdisasm's listing and ptxas's log."""

import re
from collections import Counter

from ptxopt.report import loops

Figures = Counter[str]
"""By the names of the fields of model.Counts."""

METHOD = "hot code 1"
"""Part of the key under which counts are kept: change it with what is counted."""

TEXT_SECTION = re.compile(r"\n\s*\.section\s+\.text\.([^,]+),.*")
LINE = re.compile(r"\n(?:(\S+):|\s+/\*[0-9a-f]+\*/\s+(?:\{ )?(@\S+\s+)?([A-Z][\w.]*)([^;\n]*))")
# In relocatable code a slow path is a function of its own.
SLOW_PATHS = ("$__internal", "__cuda_sm")
PROPERTIES = re.compile(
    r"Function properties for (?P<name>\S+)\s+(?P<frame>\d+) bytes stack frame, "
    r"(?P<stores>\d+) bytes spill stores, (?P<loads>\d+) bytes spill loads"
    r"(?:\s+ptxas info\s+: Used (?P<registers>\d+) registers"
    r"(?:.*?(?P<cumulative>\d+) bytes cumulative stack)?)?"
)
KINDS = {
    "LDG": ("all_loads", "loads"),
    "STG": ("all_stores", "stores"),
    "LDL": ("all_loads", "local"),
    "STL": ("all_stores", "local"),
    "LD": ("all_loads", "generic"),
    "ST": ("all_stores", "generic"),
    "LDS": ("all_loads",),
    "STS": ("all_stores",),
    "ATOM": ("generic",),
}
ENDS_BLOCK = ("BRA", "BRX", "CALL", "EXIT", "RET")


def _routines(section: str) -> list[list[tuple[str, str, str, str]]]:
    """The lines of the function and of each callee that was linked into it, less the slow paths."""
    routines: list[list[tuple[str, str, str, str]]] = []
    current: list[tuple[str, str, str, str]] = []
    for line in LINE.findall(section):
        if line[0] and not line[0].startswith("."):
            current = []
            if not line[0].startswith(SLOW_PATHS):
                routines.append(current)
        elif line[2] != "NOP":
            current.append(line)
    return routines


def _longest_loop(routine: list[tuple[str, str, str, str]]) -> int:
    blocks, places = [loops.Block()], {}
    for label, guard, opcode, operands in routine:
        if label:
            blocks += [loops.Block()] if blocks[-1].size else []
            places[label] = len(blocks) - 1
            continue
        blocks[-1].size += 1
        if opcode.startswith(ENDS_BLOCK) and loops.end_block(
            blocks[-1], bool(guard), opcode, operands
        ):
            blocks.append(loops.Block())
    return loops.longest_innermost(blocks, places)


def _count_section(section: str) -> Figures:
    routines = _routines(section)
    figures = Figures(loop=max(map(_longest_loop, routines), default=0))
    for opcode, count in Counter(line[2] for each in routines for line in each if line[2]).items():
        base, *modifiers = opcode.split(".")
        figures.update(dict.fromkeys(("instructions", *KINDS.get(base, ())), count))
        if base == "LDG" and "CONSTANT" in modifiers:
            figures["nc"] += count
    return figures


def count_instructions(listing: str) -> dict[str, Figures]:
    """By function. Padding and ptxas's slow paths, such as that of a division, are not counted."""
    parts = TEXT_SECTION.split(listing)
    sections = zip(parts[1::2], parts[2::2], strict=True)
    return {
        name: _count_section(text) for name, text in sections if not name.startswith(SLOW_PATHS)
    }


def resources(log: str) -> dict[str, Figures]:
    """Registers, stack and spills by function, from `ptxas -v`."""
    return {
        found["name"]: Counter(
            registers=int(found["registers"] or 0),
            stack=max(int(found["frame"]), int(found["cumulative"] or 0)),
            spills=int(found["stores"]) + int(found["loads"]),
        )
        for found in PROPERTIES.finditer(log)
        if not found["name"].startswith(SLOW_PATHS)
    }


def kernels_in(log: str) -> list[str]:
    return re.findall(r"Compiling entry function '([^']+)'", log)
