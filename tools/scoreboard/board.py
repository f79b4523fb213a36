"""The scoreboard proper: figures before and after, totals, and every kernel that got worse."""

from collections.abc import Iterator, Sequence

from ptxopt.report.model import Kernel
from tools import sass
from tools.scoreboard import gains, trade
from tools.scoreboard.measure import COSTS, EXECUTED, Score
from tools.table import change, percent, print_table


def totals(scores: Sequence[Score]) -> tuple[sass.Figures, sass.Figures]:
    return (
        sass.total(figures for score in scores for figures in score.before.values()),
        sass.total(figures for score in scores for figures in score.after.values()),
    )


def columns_of(scores: Sequence[Score]) -> list[str]:
    """The figures that were measured."""
    before = totals(scores)[0]
    static = list(sass.FIGURES if before["instructions"] else sass.RESOURCES)
    if any(score.tested for score in scores):
        static.insert(1, "whole")
    return [*static, *(EXECUTED if before[EXECUTED[0]] else ())]


def regressions(scores: Sequence[Score]) -> Iterator[str]:
    for score in scores:
        for name, before in score.before.items():
            after = score.after.get(name, before)
            worse = [key for key in COSTS if after[key] > before[key]]
            if worse:
                grown = ", ".join(f"{key} {change(before[key], after[key])}" for key in worse)
                yield f"{score.subject.name} {name}: {grown}"


def _print_section(title: str, scores: Sequence[Score], each_module: bool) -> None:
    columns = columns_of(scores)

    def row(name: str, members: Sequence[Score]) -> list[str]:
        before, after = totals(members)
        return [name, *(change(before[key], after[key]) for key in columns)]

    rows = [row(score.subject.name, [score]) for score in scores] if each_module else []
    for group in dict.fromkeys(score.subject.group for score in scores):
        members = [score for score in scores if score.subject.group == group]
        rows.append(row(f"all of {group}", members))
    before, after = totals(scores)
    rows += [row("all", scores), ["", *(percent(before[key], after[key]) for key in columns)]]
    print_table([title, *columns], rows)


def _print_losses(scores: Sequence[Score]) -> None:
    def line(kernel: Kernel) -> str:
        changes = (
            f"{key} {change(getattr(kernel.before, key), getattr(kernel.after, key))}"
            for key in ("warps", *sass.RESOURCES)
        )
        return f"{kernel.module} {kernel.name}: {', '.join(changes)}"

    kernels = sum(trade.kernels_by_group(scores).values(), ())
    lines = [line(kernel) for kernel in kernels if kernel.is_put_back]
    title = f"\n{len(lines):,} of {len(kernels):,} kernels lose warps, or gain stack or spills"
    print(title, *lines, sep="\n  ")


def _print_trade(scores: Sequence[Score]) -> None:
    in_vain = [
        f"{kernel.module} {kernel.name}: "
        + change(kernel.before.instructions, kernel.after.instructions)
        for kernels in trade.kernels_by_group(scores).values()
        for kernel in filter(trade.is_longer_in_vain, kernels)
    ]
    print(
        f"\n{len(in_vain):,} kernels are over 2% longer, with no shorter loop", *in_vain, sep="\n  "
    )
    print()
    print_table(*trade.table(scores))


def print_board(scores: Sequence[Score], each_module: bool) -> None:
    test_kernels = [score for score in scores if score.subject.is_test_kernel]
    modules = [score for score in scores if not score.subject.is_test_kernel]
    if test_kernels:
        _print_section("kernel", test_kernels, each_module=True)
    if modules:
        _print_section("corpus", modules, each_module)
    worse = list(regressions(scores))
    functions = sum(len(score.before) for score in scores)
    print(f"{len(worse):,} of {functions:,} functions got worse in some figure", *worse, sep="\n  ")
    _print_losses(scores)
    if any(score.tested for score in scores):
        _print_trade(scores)
    if "instructions" in columns_of(scores):
        print("\nKernels that gain a tenth\n")
        print_table(*gains.table(scores))
