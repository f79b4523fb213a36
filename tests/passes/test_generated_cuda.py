"""A hundred generated kernels of CUDA C++; ./dev cudafuzz runs more."""

import re

import pytest

from tools import install
from tools.cuda_generator import builds, modules, promises, sources
from tools.cuda_generator.builds import Build
from tools.cuda_generator.fuzzer import Fuzzer
from tools.cuda_generator.promises import Trait
from tools.optimizer import EMPTY_KERNEL, Optimizer, RefusedError
from tools.optimizer import promises as promised

SEEDS = range(300, 400)
FEW = range(8)
CLANG = [Build("clang14", "O2")]
LAST_STORE = rb"(?s)(\.entry k3_main\(.*\bst\.global\.\w+\s+\[[^]]+\], )%\w+(;[^}]*\bret;)"


def described(findings):
    return [(each.seed, str(each.build), each.flags, each.reason) for each in findings]


def test_generated_kernels_are_rewritten_and_run_as_on_the_host(optimize, compare):
    outcome = Fuzzer(optimize, compare).run(SEEDS, is_sampled=True)
    assert described(outcome.failures) == []
    compiled = outcome.counts["compiled"]
    assert compiled == 8 * len(SEEDS)
    assert len(outcome.unusable) + len(outcome.set_aside) <= compiled / 100
    assert min(outcome.keeping[each.flag] for each in promises.PROMISES) >= compiled / 4
    working = ("forward-copies", "promote-locals", "infer-spaces", "promote-nc", "reuse-loads")
    rare = [
        name for name in (*working, "fold-addresses") if outcome.rewritten[name, "promised"] < 16
    ]
    assert rare == []


def test_generated_kernels_have_every_trait_and_no_undefined_behaviour():
    install.debian("libclang-rt-14-dev")
    batch = [sources.generate(seed) for seed in SEEDS]
    assert set().union(*(kernel.traits for kernel in batch)) == set(Trait)
    sanitizers = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    assert builds.host_results(batch, *sanitizers) == builds.host_results(batch)


def test_nvcc_has_two_levels_and_neither_is_for_debugging():
    batch = [sources.generate(seed) for seed in SEEDS]
    plain, optimized = (builds.ptx(batch, Build("nvcc", level)) for level in ("O0", "O2"))
    assert plain.count(b"\n") > 1.2 * optimized.count(b"\n")
    assert re.findall(rb"(?m)^\.target.*", plain) == [b".target sm_90"]


def spoiled(ptx, replacement=rb"\g<1>7\2"):
    """With another sum stored by kernel 3."""
    parts = modules.split(ptx)
    if 3 in parts:
        own, count = re.subn(LAST_STORE, replacement, parts[3].own)
        assert count == 1
        parts[3] = modules.Part(parts[3].common, own)
    return modules.join(parts.values())


def spoiler(build, change, flag=None):
    class Spoiler(Optimizer):
        def run(self, ptx, *flags):
            if ptx == EMPTY_KERNEL:
                return super().run(ptx, *flags)
            return change(ptx) if flag is None or flag in flags else ptx, ""

    return Spoiler(build)


def refusing(ptx):
    if b".entry k3_main" in ptx:
        raise RefusedError("refused")
    return ptx


@pytest.mark.parametrize(
    ("change", "flag", "reason"),
    [
        (spoiled, None, "has the bytes 07000000, and on the host"),
        (spoiled, "--assume=one-definition", "has the bytes 07000000, and on the host"),
        (lambda ptx: spoiled(ptx, rb"\g<1>7; trap\2"), None, "trap"),
        (refusing, None, "refused"),
    ],
)
def test_a_wrong_output_is_found(build, compare, change, flag, reason):
    (failure,) = Fuzzer(spoiler(build, change, flag), compare).run(FEW, CLANG).failures
    assert failure.seed == 3
    assert reason in failure.reason
    assert flag in failure.flags if flag else not promised(failure.flags)


def test_a_producer_s_fault_is_counted_apart(build, compare, monkeypatch):
    compile_it = builds.ptx
    monkeypatch.setattr(builds, "ptx", lambda *arguments: spoiled(compile_it(*arguments)))
    outcome = Fuzzer(spoiler(build, lambda ptx: ptx), compare).run(FEW, CLANG)
    assert [each.seed for each in outcome.unusable] == [3]
    assert outcome.failures == []


@pytest.mark.parametrize(("is_doubted", "set_aside"), [(True, 1), (False, 0)])
def test_only_a_doubted_promise_excuses(build, compare, monkeypatch, is_doubted, set_aside):
    promise = promises.Promise("--assume=no-index-wrap", is_doubted=is_doubted)
    monkeypatch.setattr(promises, "kept", lambda _: [promise])
    batch = map(sources.generate, range(1000))
    wraps = next(kernel.seed for kernel in batch if Trait.WRAPPING_INDEX in kernel.traits)
    trapping = spoiler(build, lambda ptx: ptx.replace(b"ret;", b"trap;"), promise.flag)
    outcome = Fuzzer(trapping, compare).run([0, wraps], CLANG)
    assert [each.seed for each in outcome.set_aside] == [wraps] * set_aside
    assert len(outcome.failures) == 2 - set_aside
