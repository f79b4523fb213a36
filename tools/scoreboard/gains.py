"""How many kernels gain a tenth: in hot instructions, in global accesses, or in waits."""

from collections.abc import Callable, Sequence

from ptxopt.report.model import TENTH, Counts, Kernel
from tools.scoreboard.measure import Score
from tools.scoreboard.trade import kernels_by_group
from tools.table import Table

MEASURES: dict[str, Callable[[Counts], int]] = {
    "instructions": lambda counts: counts.instructions,
    "accesses": lambda counts: counts.loads + counts.stores,
    "waits": lambda counts: counts.waits,
}
HEADER = ("source", "kernels", *(f"in {name}" for name in MEASURES), "in any", "share", "guarded")


def gains_of(kernel: Kernel) -> list[str]:
    """The measures of which it loses a tenth or more."""
    return [
        name
        for name, count in MEASURES.items()
        if count(kernel.before) and count(kernel.after) / count(kernel.before) <= TENTH
    ]


def _row(kernels: Sequence[Kernel]) -> list[str]:
    gainers = list(filter(gains_of, kernels))
    each = (sum(name in gains_of(kernel) for kernel in gainers) for name in MEASURES)
    kept = sum(not kernel.is_put_back for kernel in gainers)
    return [
        *(f"{count:,}" for count in (len(kernels), *each, len(gainers))),
        *(f"{count / max(len(kernels), 1):.1%}" for count in (len(gainers), kept)),
    ]


def table(scores: Sequence[Score]) -> Table:
    groups = kernels_by_group(scores)
    groups["all"] = sum(groups.values(), ())
    return HEADER, [[group, *_row(kernels)] for group, kernels in groups.items()]
