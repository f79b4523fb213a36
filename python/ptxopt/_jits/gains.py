"""What became of each kernel, and its table."""

import itertools
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO


@dataclass(frozen=True)
class Figures:
    """Counts in the SASS. Those of a kernel with a run-time test leave its fallback out."""

    instructions: int
    registers: int
    stack: int
    spills: int
    accesses: int
    waits: int
    with_fallback: int  # instructions; 0 if there is no fallback


@dataclass(frozen=True)
class Gain:
    """One compile of one kernel. It has no figures if it was left alone; `note` says why."""

    jit: str
    kernel: str
    flags: tuple[str, ...]
    before: Figures | None = None
    after: Figures | None = None
    note: str = ""


_COLUMNS = ("instructions", "accesses", "waits", "registers", "stack")

recorded: list[Gain] = []
is_matched: dict[str, bool] = {}  # of each flag that names kernels


def _cell(gain: Gain, column: str) -> str:
    if not gain.before or not gain.after:
        return "-"
    before, after = getattr(gain.before, column), getattr(gain.after, column)
    return str(before) if before == after else f"{before} > {after}"


def _table(rows: Iterable[Gain]) -> str:
    lines = [["JIT", "kernel", *_COLUMNS, ""]]
    for gain in rows:
        figures = [_cell(gain, column) for column in _COLUMNS]
        lines.append([gain.jit, gain.kernel, *figures, gain.note])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def tables(rows: Iterable[Gain]) -> str:
    """One for each run of kernels under the same flags."""
    runs = itertools.groupby(rows, lambda gain: gain.flags)
    return "\n\n".join(f"{' '.join(['ptxopt', *flags])}\n{_table(run)}" for flags, run in runs)


def gains() -> tuple[Gain, ...]:
    """Each kernel that this process has compiled under `enable`, in order."""
    return tuple(recorded)


def summary(file: TextIO | None = None) -> None:
    """Prints what each kernel gained that this process has compiled under `enable`."""
    nothing = "No kernel was compiled under ptxopt. Those from a JIT's cache are not listed."
    lines = [tables(recorded) if recorded else nothing]
    if recorded:
        lines += [f"{flag} named none of these." for flag, was in is_matched.items() if not was]
    print(*lines, sep="\n", file=file or sys.stdout)
