"""Generated CUDA kernels that loop over whole buffers; ./dev cudafuzz runs more."""

from tools.cuda_generator.buffers.fuzzer import BufferFuzzer
from tools.cuda_generator.builds import Build
from tools.cuda_generator.families import FIRST_OF_BUFFERS
from tools.optimizer import Optimizer
from tools.rewrite_kinds import KINDS

SEEDS = range(FIRST_OF_BUFFERS, FIRST_OF_BUFFERS + 100)


def test_kernels_get_every_kind_of_test_and_run_alike(optimize, compare):
    outcome = BufferFuzzer(optimize, compare).run(SEEDS, is_sampled=True)
    assert [
        (each.seed, str(each.build), each.flags, each.reason) for each in outcome.failures
    ] == []
    assert outcome.counts["buffers agree"] >= 0.85 * outcome.counts["buffers checked"]
    assert [kind for kind in KINDS if outcome.rewritten[kind, "buffers"] < 8] == []


class Trusting(Optimizer):
    """Takes buffers to be apart, with no test."""

    def run(self, ptx, *flags):
        return super().run(ptx, "--restrict", *flags)


def test_a_rewrite_that_lacks_its_test_of_overlap_is_found(build, compare):
    outcome = BufferFuzzer(Trusting(build), compare).run(SEEDS[:30], [Build("clang22", "O2")])
    assert len(outcome.failures) >= 15
