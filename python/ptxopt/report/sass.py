"""The one way to count SASS, from nvdisasm's listing and ptxas's log."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ptxopt.report import loops

Figures = Counter[str]
"""By the names of the fields of model.Counts."""

METHOD = "hot code 2"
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


class Line(NamedTuple):
    """A label, or else an instruction."""

    label: str
    guard: str
    opcode: str
    operands: str


def functions_in(listing: str) -> dict[str, str]:
    """Each function's section of nvdisasm's listing."""
    parts = TEXT_SECTION.split(listing)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def routines_of(section: str) -> dict[str, list[Line]]:
    """The lines of the function, and of each callee and slow path that was linked into it."""
    routines: dict[str, list[Line]] = {}
    current: list[Line] = []
    for line in map(Line._make, LINE.findall(section)):
        if line.label and not line.label.startswith("."):
            current = routines[line.label] = []
        elif line.opcode != "NOP":
            current.append(line)
    return routines


def innermost_loops(routine: list[Line]) -> list[list[Line]]:
    """The instructions of each."""
    blocks, places = [loops.Block()], {}
    contents: list[list[Line]] = [[]]

    def start_block() -> None:
        blocks.append(loops.Block())
        contents.append([])

    for line in routine:
        if line.label:
            if contents[-1]:
                start_block()
            places[line.label] = len(blocks) - 1
            continue
        contents[-1].append(line)
        if line.opcode.startswith(ENDS_BLOCK) and loops.end_block(
            blocks[-1], bool(line.guard), line.opcode, line.operands
        ):
            start_block()
    found = (
        [line for number in sorted(body) for line in contents[number]]
        for body in loops.innermost(blocks, places)
    )
    # One instruction that jumps to itself is the trap after a function's end.
    return [loop for loop in found if len(loop) > 1]


def count_waits(lines: Iterable[Line]) -> int:
    """The runs of global loads with no global store between: each is waited for anew."""
    names = (line.opcode.partition(".")[0] for line in lines)
    runs = groupby(name for name in names if name in ("LDG", "STG"))
    return sum(name == "LDG" for name, _ in runs)


def _count_section(section: str) -> Figures:
    routines = [
        lines for name, lines in routines_of(section).items() if not name.startswith(SLOW_PATHS)
    ]
    lengths = (len(loop) for routine in routines for loop in innermost_loops(routine))
    figures = Figures(loop=max(lengths, default=0), waits=sum(map(count_waits, routines)))
    opcodes = Counter(line.opcode for each in routines for line in each if line.opcode)
    for opcode, count in opcodes.items():
        base, *modifiers = opcode.split(".")
        figures.update(dict.fromkeys(("instructions", *KINDS.get(base, ())), count))
        if base == "LDG" and "CONSTANT" in modifiers:
            figures["nc"] += count
    return figures


def count_instructions(listing: str) -> dict[str, Figures]:
    """By function. Padding and ptxas's slow paths, such as that of a division, are not counted."""
    sections = functions_in(listing).items()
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
