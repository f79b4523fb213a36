"""Inputs on which the libFuzzer targets once failed. Most are not valid PTX."""

import pytest

from tools.paths import TESTS

FLAG_SETS = [
    ["-O0", "--reprint"],
    ["--verify-each", "--remarks", "--print-ssa"],
    ["--verify-each", "--restrict", "--assume=global-pointers,no-index-wrap,frame-objects"],
]


@pytest.mark.parametrize("flags", FLAG_SETS, ids=" ".join)
@pytest.mark.parametrize("path", sorted(TESTS.glob("fuzz/found/*.ptx")), ids=lambda path: path.stem)
def test_refused_with_a_place_or_made_into_readable_output(path, flags, run_program):
    done = run_program("ptxopt", *flags, path)
    assert "internal error" not in done.stderr
    if done.returncode == 1:
        assert done.stderr.startswith(f"{path}:")
    else:
        assert done.returncode == 0, done.stderr
        assert run_program("ptxopt", "-O0", input=done.stdout).returncode == 0
