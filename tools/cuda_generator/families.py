"""The four families of generated kernels. The seed says which a kernel is of."""

from collections.abc import Sequence
from random import Random

from tools.checker import Checker
from tools.cuda_generator.buffers.fuzzer import BufferFuzzer
from tools.cuda_generator.builds import BUILDS, Build
from tools.cuda_generator.findings import BATCH, Outcome
from tools.cuda_generator.fuzzer import ArrayFuzzer, Fuzzer
from tools.cuda_generator.indices.fuzzer import IndexFuzzer
from tools.optimizer import Optimizer

FIRST_OF_INDICES = 1_000_000
"""The seeds below it give kernels of pointers."""
FIRST_OF_BUFFERS = 2_000_000
FIRST_OF_ARRAYS = 3_000_000
SAMPLE = 20
"""Rewrites are counted in one batch of so many."""


def batches(first: int, count: int) -> list[range]:
    end = first + count
    starts = range(first - first % BATCH, end, BATCH)
    return [range(max(start, first), min(start + BATCH, end)) for start in starts]


def first_batches(count: int) -> list[range]:
    """A quarter of the kernels from each family, by turns."""
    starts = enumerate((0, FIRST_OF_INDICES, FIRST_OF_BUFFERS, FIRST_OF_ARRAYS))
    found = [seeds for turn, first in starts for seeds in batches(first, (count + turn) // 4)]
    return sorted(found, key=lambda seeds: seeds[0] % FIRST_OF_INDICES)


def builds_for(seeds: range, chosen: Sequence[Build], most: int) -> list[Build]:
    """A seeded choice, so that a long run can give each batch to a few of the builds."""
    picked = Random(f"builds {seeds[0] // BATCH}").sample(chosen, min(most, len(chosen)))
    return [build for build in chosen if build in picked]


class Families:
    def __init__(self, optimize: Optimizer, checker: Checker, flags: Sequence[str] = ()) -> None:
        self.pointers = Fuzzer(optimize, checker, flags)
        self.indices = IndexFuzzer(optimize, checker, flags)
        self.buffers = BufferFuzzer(optimize, checker, flags)
        self.arrays = ArrayFuzzer(optimize, checker, flags)
        self.passes = list(optimize.passes())

    def run(self, seeds: range, chosen: Sequence[Build] = BUILDS) -> Outcome:
        families = (self.pointers, self.indices, self.buffers, self.arrays)
        family = families[min(seeds[0] // FIRST_OF_INDICES, 3)]
        return family.run(seeds, chosen, is_sampled=seeds[0] // BATCH % SAMPLE == 0)
