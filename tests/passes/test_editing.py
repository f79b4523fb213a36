"""Moves, splits and clones, made wherever they can be, and judged by ptxas and ptxopt-check."""

import subprocess

import pytest

from tools import cache, kernels
from tools.generator import functions
from tools.process import output_of

EDITS = ("move", "version")


def edited(build, ptx, edit):
    program = build / "tests/editing/edit-everywhere"
    done = subprocess.run([program, edit], input=ptx, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    with cache.scratch() as folder:
        command = ["ptxas", "-arch=sm_90", "-c", "-lineinfo", "-", "-o", folder / "cubin"]
        output_of(command, stdin=done.stdout)
    return done.stdout, int(done.stderr)


@pytest.mark.parametrize("edit", EDITS)
def test_generated_programs_run_alike(build, compare, edit):
    before = functions.module(range(60), is_modern=True, keeps_to_objects=False)
    after, count = edited(build, before, edit)
    result = compare(before, after, "--trials=16")
    assert count >= 60
    assert result.verdict != "differ", result.report
    assert sum(map(result.runs_alike, result.records)) >= 0.9 * len(result.records)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", ["pairs/nbody", "pairs/layer_norm"])
def test_compiled_kernels_keep_their_lines(build, compare, producer, name, edit):
    lines = "-lineinfo" if producer == "nvcc" else "-gline-directives-only"
    command = [*kernels.compiler(producer), lines, f"{name}.cu", "-o", "-"]
    before = output_of(command, cwd=kernels.FOLDER)
    after, count = edited(build, before, edit)
    result = compare(before, after)
    assert count > 0
    assert after.count(b".loc") > before.count(b".loc")
    assert all(map(result.runs_alike, result.records)), result.report
