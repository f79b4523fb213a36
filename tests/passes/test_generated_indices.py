"""A hundred generated CUDA kernels of index arithmetic; ./dev cudafuzz runs more."""

from random import Random

from tools.cuda_generator import builds
from tools.cuda_generator.builds import Build
from tools.cuda_generator.families import FIRST_OF_INDICES
from tools.cuda_generator.indices.fuzzer import IndexFuzzer
from tools.generator.launches import SCALARS, Known, launches
from tools.optimizer import Optimizer

SEEDS = range(FIRST_OF_INDICES, FIRST_OF_INDICES + 100)
CLANG = [Build("clang22", "O2")]


def described(findings):
    return [(each.seed, str(each.build), each.flags, each.reason) for each in findings]


def test_kernels_run_alike_on_every_launch_and_as_on_the_host(optimize, compare):
    outcome = IndexFuzzer(optimize, compare).run(SEEDS, is_sampled=True)
    assert described(outcome.failures) == []
    assert described(outcome.unusable) == []
    counts = outcome.counts
    assert counts["launches"] >= 10 * counts["outputs"]
    assert counts["versioned"] >= counts["compiled"] / 2
    assert min(counts["fast path"], counts["fallback"]) >= 0.75 * counts["versioned"]
    working = ("fold-ranges", "narrow-division", "narrow-indices", "use-reciprocals")
    assert [name for name in working if outcome.rewritten[name, "indices"] < 40] == []


def test_launches_reach_every_edge():
    known = Known.chosen(Random(0))
    made = [launch for seed in range(100) for launch in launches(seed, ["n0", "w0"], known)]
    for name in ("n0", "w0"):
        most_negative = 1 << SCALARS[name] - 1
        edges = {0, 1, 2 * most_negative - 1, 2**31 - 1, 2**31, 2**32 % (2 * most_negative)}
        assert edges | {most_negative} <= {launch.bits(name) for launch in made}
    threads = {launch.grid[0] * launch.block[0] for launch in made}
    assert {2**31, 2**31 + 1, 2**32, 2**32 + 2} <= threads


class Unsigned(Optimizer):
    """Drops the sign of every 32-bit division, with no test."""

    def run(self, ptx, *flags):
        output, printed = super().run(ptx, *flags)
        return output.replace(b"div.s32", b"div.u32"), printed


def test_a_rewrite_that_lacks_its_test_is_found(build, compare):
    outcome = IndexFuzzer(Unsigned(build), compare).run(SEEDS, CLANG)
    assert len(outcome.failures) >= 10
    assert all(b"div.s32" in each.original.own for each in outcome.failures)
    assert all(each.launch_file.count("kernel ") == 1 for each in outcome.failures)


def test_a_producer_that_differs_from_the_host_is_counted_apart(optimize, compare, monkeypatch):
    compile_it = builds.compiled
    monkeypatch.setattr(
        builds, "compiled", lambda *given: compile_it(*given).replace(b"rem.", b"div.")
    )
    outcome = IndexFuzzer(optimize, compare).run(SEEDS, CLANG)
    assert len(outcome.unusable) >= 5
    assert outcome.failures == []
