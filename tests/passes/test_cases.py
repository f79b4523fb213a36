"""The passes' cases, the traps and the traps' legal twins."""

import pytest

from tests.support.cases import Case
from tools import sass
from tools.optimizer import promises
from tools.paths import TESTS

TRAPS = sorted(TESTS.glob("traps/*.ptx"))
TWINS = sorted(TESTS.glob("traps/twins/*.ptx"))
CASES = sorted(TESTS.glob("cases/*/*.ptx"))


def name_of(path):
    return str(path.relative_to(TESTS).with_suffix(""))


each_case = pytest.mark.parametrize("path", [*CASES, *TRAPS, *TWINS], ids=name_of)


@each_case
def test_output_is_as_expected_and_assembles(path, optimize):
    case = Case.read(path)
    output, remarks = optimize.run(case.text, "--verify-each", "--remarks", *case.flags)
    unmet = case.unmet(output, remarks)
    assert not unmet, "\n".join([*unmet, remarks, output.decode()])
    sass.assemble(output, relocatable=True)
    if not any(flag.startswith("--max-rewrites") for flag in case.flags):
        assert optimize(output, "--verify-each", *case.flags).decode() == output.decode()


@each_case
def test_output_runs_alike(path, optimize, compare):
    case = Case.read(path)
    comparison = compare(case.text, optimize(case.text, *case.flags), *promises(case.flags))
    allowed = ["agree", *case.values("check")]
    assert comparison.verdict in allowed, comparison.report


def test_each_trap_has_a_twin():
    assert [path.name for path in TWINS] == [path.name for path in TRAPS]


@pytest.mark.parametrize("path", TWINS, ids=name_of)
def test_twin_fails_if_nothing_is_rewritten(path):
    case = Case.read(path)
    assert case.unmet(case.text, "")
