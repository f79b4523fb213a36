"""The report as a terminal shows it, and as lines of JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

from rich import box
from rich.console import Console
from rich.table import Column, Table

from ptxopt.report.model import Kernel, Report, causes, summarize
from ptxopt.report.names import shortened
from ptxopt.report.obstacles import FAST_PATHS

NARROWEST_NAME = 24
NAME_LINES = 2
MOST_INPUTS = 3
MOST_LEFT_OUT = 5


def as_json(kernel: Kernel) -> str:
    return json.dumps(
        {
            "kernel": kernel.name,
            "demangled": kernel.demangled,
            "module": kernel.module,
            "arch": kernel.arch,
            "changed": bool(kernel.diff),
            "has_fallback": kernel.has_fallback,
            "put_back": kernel.is_put_back,
            "before": asdict(kernel.before),
            "after": asdict(kernel.after),
            "left": list(map(asdict, kernel.obstacles)),
        }
    )


def _change(key: str, kernel: Kernel) -> str:
    before, after = getattr(kernel.before, key), getattr(kernel.after, key)
    return f"{before:,}" if before == after else f"{before:,} > {after:,}"


def _columns(kernels: Sequence[Kernel]) -> dict[str, Callable[[Kernel], str]]:
    """By header. The names need the room, so some are there only if they tell something."""
    columns: dict[str, Callable[[Kernel], str]] = {
        "Change": lambda kernel: f"{kernel.ratio - 1:+.1%}",
        "Instructions": partial(_change, "instructions"),
    }
    if any(kernel.has_fallback for kernel in kernels):
        columns["Whole"] = lambda kernel: f"{kernel.after.whole:,}"
    changed = [
        key
        for key in ("spills", "warps")
        if any(getattr(kernel.before, key) != getattr(kernel.after, key) for kernel in kernels)
    ]
    keys = ("loop", "registers", "stack", *changed)
    return columns | {key.capitalize(): partial(_change, key) for key in keys}


def _print_summary(console: Console, report: Report) -> None:
    summary = summarize(report.kernels)
    archs = ", ".join(sorted({kernel.arch for kernel in report.kernels}))
    flags = " ".join(report.flags) or "with no flag"
    count = len(report.inputs)
    inputs = ", ".join(report.inputs) if count <= MOST_INPUTS else f"{count:,} inputs"
    console.print(f"ptxopt {flags} on {inputs}", style="bold")
    console.print(
        f"These are counts, not times: static SASS from ptxas {report.assembler} for {archs}.\n"
    )
    table = Table.grid(Column(), Column(justify="right"), Column(style="dim"), padding=(0, 2))
    unmeasured = (
        f"{len(report.left_out):,} more modules could not be measured" if report.left_out else ""
    )
    fallbacks = (
        (
            "Kernels with a run-time test",
            f"{summary.with_fallback:,}",
            "counted without their fallbacks",
        ),
        ("All instructions, with fallbacks", f"{summary.growth:.3f}", "after over before"),
    )
    for row in (
        ("Kernels", f"{summary.kernels:,}", unmeasured),
        ("  changed by ptxopt", f"{summary.changed:,}", ""),
        (
            "  shorter by a tenth or more",
            f"{summary.gain_a_tenth:,}",
            f"of {summary.shorter:,} shorter",
        ),
        ("  longer", f"{summary.longer:,}", ""),
        ("Instructions, geometric mean", f"{summary.geometric_mean:.3f}", "after over before"),
        *(fallbacks if summary.with_fallback else ()),
        (
            "Frames removed",
            f"{summary.frames_removed:,}",
            f"of {summary.frames:,}; {summary.frames_added:,} added",
        ),
        ("Loads saved", f"{summary.loads_saved:,}", ""),
        ("Stores saved", f"{summary.stores_saved:,}", ""),
        ("Kernels that gain resident warps", f"{summary.gain_warps:,}", ""),
        ("Kernels that lose resident warps", f"{summary.lose_warps:,}", ""),
        (
            "Kernels that --guard would put back",
            f"{summary.put_back:,}",
            "for warps, spills or stack",
        ),
    ):
        table.add_row(*row)
    console.print(table)


def _print_kernels(console: Console, title: str, kernels: Sequence[Kernel]) -> None:
    if not kernels:
        return
    columns = _columns(kernels)
    headers = list(columns)
    rows = [[cell(kernel) for cell in columns.values()] for kernel in kernels]
    taken = sum(max(map(len, column)) + 2 for column in zip(headers, *rows, strict=True))
    width = max(console.width - taken - 1, NARROWEST_NAME)
    numbers = (Column(header, justify="right", no_wrap=True) for header in headers)
    table = Table(
        Column(title, overflow="fold"),
        *numbers,
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for kernel, row in zip(kernels, rows, strict=True):
        table.add_row(shortened(kernel.demangled, NAME_LINES * width), *row)
    console.print()
    console.print(table)


def _print_causes(console: Console, report: Report) -> None:
    found = causes(report.kernels)
    if not found:
        return
    table = Table(
        Column("Kernels", justify="right"),
        "What is left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for cause in found:
        lines = [
            f"{flags} was tried, and allows more in {count:,}." for flags, count in cause.flags
        ]
        table.add_row(f"{cause.kernels:,}", cause.cause + ".", style="bold")
        table.add_row("", "\n".join([*lines, f"{cause.advice}."]))
    console.print()
    console.print(table)
    named = {flags for cause in found for flags, _ in cause.flags}
    if FAST_PATHS in named:
        console.print(
            f"\n{FAST_PATHS} needs no promise: it tests what it assumes, and makes the code larger."
        )
    if named - {FAST_PATHS}:
        which = "the other" if FAST_PATHS in named else "these"
        console.print(f"\nEach of {which} flags is a promise, and a false one gives wrong results.")


def print_left_out(console: Console, left_out: Sequence[tuple[str, str]]) -> None:
    for name, reason in left_out[:MOST_LEFT_OUT]:
        console.print(f"ptxopt-report: warning: {name} is left out. {reason}", soft_wrap=True)
    if len(left_out) > MOST_LEFT_OUT:
        console.print(
            f"ptxopt-report: warning: {len(left_out) - MOST_LEFT_OUT:,} more are left out"
        )


def print_report(console: Console, report: Report, top: int, is_filtered: bool) -> None:
    """Kernels that the user has asked for by name are shown even if they stay as they are."""
    ranked = sorted(report.kernels, key=lambda kernel: (kernel.ratio, -kernel.before.instructions))
    _print_summary(console, report)
    _print_kernels(console, "Gain most", [each for each in ranked if each.ratio < 1][:top])
    _print_kernels(console, "Lose most", [each for each in ranked[::-1] if each.ratio > 1][:top])
    if is_filtered:
        _print_kernels(console, "Same length", [each for each in ranked if each.ratio == 1][:top])
    _print_causes(console, report)
