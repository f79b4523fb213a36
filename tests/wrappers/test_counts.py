"""The instruction counts and the total of --report."""

import re
from collections import Counter

import pytest

from ptxopt.report import sass
from tests.support.adoption import COPY, call, environment, script
from tools.paths import TESTS

SOURCE = TESTS / "programs/slow_paths.cu"


@pytest.fixture(scope="module")
def ptx(tmp_path_factory):
    path = tmp_path_factory.mktemp("slow") / "in.ptx"
    call("nvcc", "-arch=sm_75", "-ptx", SOURCE, "-o", path)
    return path


@pytest.fixture
def report(run_program, tmp_path):
    def run(program, *arguments, **variables):
        env = environment(PTXOPT_FLAGS="--restrict --report --strict", **variables)
        done = run_program(program, *arguments, cwd=tmp_path, env=env, errors="replace")
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def listed(cubin):
    """Each section's instructions as nvdisasm lists them, less NOPs and slow paths."""
    counts = Counter()
    section = routine = ""
    for line in call("nvdisasm", "-c", "-ndf", cubin).splitlines():
        if found := re.match(r"\s*\.section\s+\.text\.([^,]+)", line):
            section = found[1]
        elif found := re.match(r"([^.\s]\S*):", line):
            routine = found[1]
        elif re.match(r"\s+/\*[0-9a-f]+\*/\s+(?!NOP\b)\S", line):
            counts["slow" if routine.startswith("$__internal") else section] += 1
    return counts


def counts_in(report):
    rows = re.findall(r"kernel (\w+).*\n(?:  .*\n)*?  instructions +(\d+) +(\d+)\n", report)
    return {name: (int(before), int(after)) for name, before, after in rows}


@pytest.mark.parametrize(
    "options", ["sm_75", "sm_86", "sm_90", "sm_90 -c", "sm_90 -lineinfo", "sm_100a", "sm_120"]
)
def test_counts_what_nvdisasm_lists(report, ptx, tmp_path, options):
    arguments = [*f"-arch={options}".split(), ptx, "-o"]
    printed = report("ptxopt-ptxas", *arguments, "after.cubin")
    call("ptxas", *arguments, tmp_path / "before.cubin")
    before, after = listed(tmp_path / "before.cubin"), listed(tmp_path / "after.cubin")
    assert bool(before["slow"]) == ("-c" not in options)
    expected = {name: (before[name], after[name]) for name in ("divide", "look_up")}
    assert counts_in(printed) == expected
    by_nvdisasm = sass.count_instructions(call("nvdisasm", "-c", "-ndf", tmp_path / "after.cubin"))
    rows = re.findall(
        r"kernel (\w+).*\n(?:  .*\n)*?  global accesses .* (\d+)\n  waits .* (\d+)", printed
    )
    assert {name: (int(accesses), int(waits)) for name, accesses, waits in rows} == {
        name: (by_nvdisasm[name]["loads"] + by_nvdisasm[name]["stores"], by_nvdisasm[name]["waits"])
        for name in expected
    }
    old, new = map(sum, zip(*expected.values(), strict=True))
    assert old != new
    stacks = re.findall(r"kernel .*\n(?:  .*\n)*?  stack bytes +(\d+) +(\d+)", printed)
    stack = " > ".join(str(sum(map(int, column))) for column in zip(*stacks, strict=True))
    assert printed.endswith(f"total: 2 kernels, {old} > {new} instructions, {stack} stack bytes\n")


@pytest.mark.parametrize("output", ["/dev/null", "/dev/stdout"])
def test_an_output_that_cannot_be_read_back(report, ptx, output):
    command = ["ptxopt-ptxas", "-arch=sm_90", ptx, "-o"]
    assert report(*command, output) == report(*command, "out.cubin")


@pytest.mark.parametrize("product", ["-ptx", "-cubin"])
def test_the_launcher_counts_the_same(report, ptx, product):
    counts = counts_in(report("ptxopt-cc", "nvcc", "-arch=sm_75", product, SOURCE))
    assert len(counts) == 2
    assert counts == counts_in(report("ptxopt-ptxas", "-arch=sm_75", ptx))


def test_a_module_that_does_not_change(report, tmp_path):
    (tmp_path / "in.ptx").write_text(COPY.replace("ld.global", "ld.volatile.global"))
    printed = report("ptxopt-ptxas", "-arch=sm_90", "in.ptx", "-o", "out.cubin")
    count = listed(tmp_path / "out.cubin")["copy"]
    assert printed.endswith(f"total: 1 kernel, {count} > {count} instructions, 0 > 0 stack bytes\n")


@pytest.mark.parametrize("size", [0, 40, 2000])
def test_a_cubin_that_is_cut_short_has_no_count(report, ptx, tmp_path, size):
    body = f'ptxas "$@"; for output; do :; done; truncate -s {size} "$output"'
    cutting = script(tmp_path / "cutting", body)
    printed = report("ptxopt-ptxas", "-arch=sm_90", ptx, PTXOPT_PTXAS=cutting)
    assert "total: 2 kernels" in printed
    assert "instructions" not in printed
