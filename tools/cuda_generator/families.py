"""The two families of generated kernels. The seed says which a kernel is of."""

from collections.abc import Sequence

from tools.checker import Checker
from tools.cuda_generator.builds import BUILDS, Build
from tools.cuda_generator.findings import BATCH, Outcome
from tools.cuda_generator.fuzzer import Fuzzer
from tools.cuda_generator.indices.fuzzer import IndexFuzzer
from tools.optimizer import Optimizer

FIRST_OF_INDICES = 1_000_000
"""The seeds below it give kernels of pointers."""
SAMPLE = 20
"""Rewrites are counted in one batch of so many."""


def batches(first: int, count: int) -> list[range]:
    end = first + count
    starts = range(first - first % BATCH, end, BATCH)
    return [range(max(start, first), min(start + BATCH, end)) for start in starts]


def first_batches(count: int) -> list[range]:
    """Half of the kernels from each family, by turns."""
    both = batches(FIRST_OF_INDICES, count - count // 2) + batches(0, count // 2)
    return sorted(both, key=lambda seeds: seeds[0] % FIRST_OF_INDICES)


class Families:
    def __init__(self, optimize: Optimizer, checker: Checker, flags: Sequence[str] = ()) -> None:
        self.pointers = Fuzzer(optimize, checker, flags)
        self.indices = IndexFuzzer(optimize, checker, flags)
        self.passes = list(optimize.passes())

    def run(self, seeds: range, chosen: Sequence[Build] = BUILDS) -> Outcome:
        family = self.pointers if seeds[0] < FIRST_OF_INDICES else self.indices
        return family.run(seeds, chosen, is_sampled=seeds[0] // BATCH % SAMPLE == 0)
