"""The kernels of tests/kernels/reports/, each with the figures that it must reach in SASS.

`// flags:` gives ptxopt's options, and `// want:` the most that each figure may be.
"""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ptxopt.report.sass import Line, count_waits, functions_in, innermost_loops, routines_of
from tools import kernels, sass
from tools.process import DevError

PRODUCERS = ("nvcc", "clang22")


@dataclass(frozen=True)
class Code:
    """All the SASS of a module, ptxas's slow paths included."""

    instructions: list[Line]
    loops: list[list[Line]]
    stack: int


def code_of(ptx: bytes) -> Code:
    assembly = sass.assemble(ptx, kernels.ARCH)
    sections = functions_in(assembly.listing()).values()
    routines = [routine for section in sections for routine in routines_of(section).values()]
    return Code(
        [line for routine in routines for line in routine if line.opcode],
        [loop for routine in routines for loop in innermost_loops(routine)],
        max(figures["stack"] for figures in assembly.resources().values()),
    )


def _count(lines: Iterable[Line], pattern: str) -> int:
    """The instructions that start with a match of `pattern`."""
    return sum(bool(re.match(pattern, line.opcode + line.operands)) for line in lines)


def _counter(pattern: str) -> Callable[[Code], int]:
    return lambda code: _count(code.instructions, pattern)


FIGURES: dict[str, Callable[[Code], int]] = {
    "size": lambda code: len(code.instructions),
    "loop": lambda code: max(map(len, code.loops), default=0),
    "loop_stores": lambda code: max(
        (_count(loop, r"ST[GLS]?\b") for loop in code.loops), default=0
    ),
    "stack": lambda code: code.stack,
    "local": _counter(r"(LDL|STL)\b"),
    "generic": _counter(r"(LD|ST)\b"),
    "calls": _counter(r"CALL\b"),
    "loads": _counter(r"LDG\b"),
    "stores": _counter(r"STG\b"),
    "plain": _counter(r"LDG?\b(?!\S*\.CONSTANT)"),
    "narrow": _counter(r"(LD|ST)G?\b\S*\.[US](8|16)\b"),
    "waits": lambda code: count_waits(code.instructions),
    "banked": _counter(r"LDC\b.*\]\[R\d"),
}


def figures_of(original: bytes, optimized: bytes) -> dict[str, float]:
    code = code_of(optimized)
    figures: dict[str, float] = {name: count(code) for name, count in FIGURES.items()}
    return figures | {"growth": figures["size"] / len(code_of(original).instructions)}


def names() -> list[str]:
    return kernels.names("reports/*")


def _directive(name: str, directive: str) -> list[str]:
    source = (kernels.FOLDER / f"{name}.cu").read_text()
    return shlex.split(" ".join(re.findall(rf"^// {directive}:(.*)", source, re.MULTILINE)))


def flags_of(name: str) -> list[str]:
    """Of any test kernel. Only the cases have some."""
    return _directive(name, "flags")


def wants_of(name: str) -> dict[str, float]:
    wants = {}
    for want in _directive(name, "want"):
        found = re.fullmatch(r"(\w+)<=(\d+(?:\.\d+)?)", want)
        if not found or found[1] not in (*FIGURES, "growth"):
            raise DevError(f"{name} wants '{want}', which is not FIGURE<=NUMBER")
        wants[found[1]] = float(found[2])
    return wants
