"""A hundred generated kernels of small arrays, helpers and tables; ./dev cudafuzz runs more."""

from tools import install
from tools.cuda_generator import arrays, builds
from tools.cuda_generator.builds import Build
from tools.cuda_generator.families import FIRST_OF_ARRAYS
from tools.cuda_generator.fuzzer import ArrayFuzzer

SEEDS = range(FIRST_OF_ARRAYS, FIRST_OF_ARRAYS + 100)
BUILDS = [Build("nvcc", "O2"), Build("clang22", "O0")]


def test_generated_arrays_are_rewritten_and_run_as_on_the_host(optimize, compare):
    outcome = ArrayFuzzer(optimize, compare).run(SEEDS, BUILDS, is_sampled=True)
    findings = [*outcome.failures, *outcome.unusable, *outcome.set_aside]
    assert [(each.seed, str(each.build), each.flags, each.reason) for each in findings] == []
    working = ("split-arrays", "shrink-frames", "inline-calls", "unbank-tables")
    assert [name for name in working if outcome.rewritten[name, "arrays"] < 10] == []


def test_generated_arrays_have_no_undefined_behaviour():
    install.debian("libclang-rt-14-dev")
    batch = [arrays.generate(seed) for seed in SEEDS]
    sanitizers = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    assert builds.host_results(batch, *sanitizers) == builds.host_results(batch)
