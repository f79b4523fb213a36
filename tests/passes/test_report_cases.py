"""Each case of tests/kernels/reports/, with its own flags."""

import pytest

from ptxopt.report.fast_paths import WITHOUT_FALLBACK
from tools import kernels, report_cases, sass
from tools.optimizer import promises

pytestmark = [
    pytest.mark.parametrize("name", report_cases.names()),
    pytest.mark.parametrize("compiler", report_cases.PRODUCERS),
]


@pytest.fixture
def original(name, compiler):
    return kernels.ptx(name, compiler).read_bytes()


@pytest.fixture
def flags(name):
    return report_cases.flags_of(name)


def test_reaches_what_it_wants(name, original, flags, optimize):
    def misses(ptx):
        figures = report_cases.figures_of(original, ptx)
        return {key: figures[key] for key, most in wants.items() if figures[key] > most}

    wants = report_cases.wants_of(name)
    assert misses(original), "the case asks for nothing"
    assert misses(optimize(original, *flags, WITHOUT_FALLBACK)) == {}, f"it wants {wants}"


def test_its_launch_takes_the_fast_path(name, original, flags, optimize, compare):
    """Without a fallback, a launch that failed the test would trap."""
    alone = optimize(original, *flags, WITHOUT_FALLBACK)
    launch = f"--launch={kernels.launch_file(name)}"
    comparison = compare(original, alone, launch, "--blocks=3", *promises(flags))
    assert comparison.records
    assert all(map(comparison.runs_alike, comparison.records)), comparison.report


def test_runs_alike_on_any_input(original, flags, optimize, compare):
    optimized = optimize(original, "--verify-each", *flags)
    assert optimize(optimized, *flags).decode() == optimized.decode()
    sass.assemble(optimized, kernels.ARCH)
    comparison = compare(original, optimized, *promises(flags))
    assert comparison.verdict == "agree", comparison.report
