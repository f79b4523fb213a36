"""What fast paths gain, and what their fallbacks cost."""

from collections.abc import Sequence

from ptxopt.report.measure import counts_of
from ptxopt.report.model import Counts, Kernel, distinct, summarize
from tools.sass import Figures
from tools.scoreboard.measure import EXECUTED, Score
from tools.table import Table, change

HEADER = (
    *("source", "kernels", "with a test", "shorter", "by a tenth", "longer in vain", "mean"),
    *("instructions", "whole", "cubin", "gain spills", "lose warps", "put back"),
)
NOTICEABLE = 1.02


def _kernels_of(score: Score) -> list[Kernel]:
    def counts(figures: Figures) -> Counts:
        static = Figures({key: figures[key] for key in figures if key not in EXECUTED})
        return counts_of(static, score.arch)

    return [
        Kernel(
            name,
            name,
            score.subject.name,
            score.arch,
            counts(score.before[name]),
            counts(score.after[name]),
            diff="",
            has_fallback=name in score.tested,
        )
        for name in score.kernels
    ]


def is_longer_in_vain(kernel: Kernel) -> bool:
    """By over 2%, with no shorter loop to show for it."""
    return kernel.ratio > NOTICEABLE and kernel.after.loop >= kernel.before.loop


def _row(kernels: tuple[Kernel, ...], scores: Sequence[Score]) -> list[str]:
    summary = summarize(kernels)
    before = sum(kernel.before.instructions for kernel in kernels)
    gains = summary.kernels, summary.with_fallback, summary.shorter, summary.gain_a_tenth
    losses = summary.gain_spills, summary.lose_warps, summary.put_back
    old_bytes, new_bytes = map(sum, zip(*(score.cubin_bytes for score in scores), strict=True))
    return [
        *(f"{count:,}" for count in (*gains, sum(map(is_longer_in_vain, kernels)))),
        f"{summary.geometric_mean:.3f}",
        change(before, sum(kernel.after.instructions for kernel in kernels), "→"),
        f"{sum(kernel.after.whole for kernel in kernels) / max(before, 1):.2f}",
        f"{new_bytes / old_bytes:.2f}",
        *(f"{count:,}" for count in losses),
    ]


def kernels_by_group(scores: Sequence[Score]) -> dict[str, tuple[Kernel, ...]]:
    """As in ptxopt-report, a kernel that counts alike in several modules is one."""
    return {
        group: distinct(
            kernel
            for score in scores
            if score.subject.group == group
            for kernel in _kernels_of(score)
        )
        for group in dict.fromkeys(score.subject.group for score in scores)
    }


def table(scores: Sequence[Score]) -> Table:
    groups = kernels_by_group(scores)
    rows = [
        [group, *_row(kernels, [score for score in scores if score.subject.group == group])]
        for group, kernels in groups.items()
    ]
    return HEADER, [*rows, ["all", *_row(sum(groups.values(), ()), scores)]]
