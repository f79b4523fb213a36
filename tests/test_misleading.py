"""Ordinary C++ whose PTX misleads about where an address points, from every producer."""

import re

import pytest

from tools import kernels
from tools.paths import CACHE, TESTS

FOLDER = TESTS / "misleading"
FLAGS = {
    "size_taken_for_pointer": [],
    "self_relative_pointer": [],
    "fold_across_frame_objects": ["--assume=frame-objects,no-index-wrap"],
    "restrict_end_after_loop": ["--restrict"],
    "restrict_equal_pointers": ["--restrict"],
}


def compiled(name, producer, optimizes):
    command = [*kernels.compiler(producer, optimizes), f"-I{kernels.FOLDER}"]
    output = CACHE / "misleading" / f"{name}.{producer}.{'O2' if optimizes else 'O0'}.ptx"
    header = kernels.FOLDER / "prelude.h"
    return kernels.compiled(command, FOLDER / f"{name}.cu", output, header).read_bytes()


@pytest.mark.parametrize("optimizes", [False, True], ids=["O0", "O2"])
@pytest.mark.parametrize("name", FLAGS)
def test_launch_gives_the_same_result(name, producer, optimizes, optimize, compare):
    original = compiled(name, producer, optimizes)
    optimized = optimize(original, "--verify-each", *FLAGS[name])
    # The checker is given no promise, so that it can set nothing aside.
    comparison = compare(original, optimized, "--kernel=k", f"--launch={FOLDER / name}.launch")
    assert comparison.verdict != "differ", comparison.report
    assert comparison.records["k"]["trials"]["compared"] == 1, comparison.report


def test_read_from_another_block_stays_generic(optimize):
    optimized = optimize(compiled("cluster_stride", "nvcc", optimizes=True))
    assert re.search(rb"\bld\.u32", optimized)
