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
    "restrict_end_by_reference": ["--restrict"],
    "restrict_chosen_end": ["--restrict"],
    "restrict_indexed_bounds": ["--restrict"],
    "restrict_range_by_value": ["--restrict"],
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


@pytest.mark.parametrize("optimizes", [False, True], ids=["O0", "O2"])
def test_equal_pointers_are_one_group_while_the_comparison_shows(
    producer, optimizes, optimize, compare
):
    """Where a compiler has folded it away, the launch breaks the promise made of the PTX."""
    name = "restrict_equal_pointers"
    original = compiled(name, producer, optimizes)
    shows = re.search(rb"setp\.(eq|ne)\.[bsu]64", original)
    flags = ["--kernel=k", f"--launch={FOLDER / name}.launch", *([] if shows else ["--restrict"])]
    comparison = compare(original, optimize(original, "--restrict"), *flags)
    assert comparison.verdict != "differ", comparison.report
    assert comparison.records["k"]["trials"]["compared" if shows else "broke_promise"] == 1


def test_read_from_another_block_stays_generic(optimize):
    optimized = optimize(compiled("cluster_stride", "nvcc", optimizes=True))
    assert re.search(rb"\bld\.u32", optimized)
