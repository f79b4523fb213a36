"""The cases, the traps and their twins, as far as they need ptxas or ptxopt-check.

tests/expectations/ holds each file to its directives.
"""

import re

import pytest

from tools import sass
from tools.optimizer import promises
from tools.paths import TESTS

FOLDERS = ("cases/*", "traps", "traps/twins")
FILES = [path for folder in FOLDERS for path in sorted(TESTS.glob(f"{folder}/*.ptx"))]


def name_of(path):
    return str(path.relative_to(TESTS).with_suffix(""))


def words_of(directive, text):
    return " ".join(re.findall(rf"(?m)^//[ \t]*{directive}:[ \t]+(.*)", text.decode())).split()


@pytest.mark.parametrize("path", FILES, ids=name_of)
def test_case_assembles_and_runs_alike(path, optimize, compare):
    original = path.read_bytes()
    flags = words_of("flags", original)
    output = optimize(original, *flags)
    sass.assemble(output, relocatable=True)
    comparison = compare(original, output, *promises(flags))
    assert comparison.verdict in ["agree", *words_of("check", original)], comparison.report
    launch = path.with_suffix(".launch")
    if launch.exists():
        comparison = compare(original, output, *promises(flags), f"--launch={launch}")
        assert comparison.verdict != "differ", comparison.report
        assert all(record["trials"]["compared"] for record in comparison.records.values())
