"""The GPU benchmark, with the executor standing in for the driver."""

import subprocess

import pytest

from tests.support.check_modules import edited, module
from tools import kernels, report_cases
from tools.commands import gpu
from tools.process import DevError, output_of

COPY = module("mad.wide.u32 out, i, 4, out; ld.global.u32 r0, [in]; st.global.u32 [out], r0;")
LAUNCH = "version 1\nkernel k\nblock 4\nbuffer a u32 7\nbuffer b u32[4] 0\n"
ARGUMENTS = "arg ptr a\narg ptr b\narg u32 0\n"
# Found before the stand-in, which it links to. Its times are those of three turns of two modules.
SCRIPTED_TIMER = """
int cuEventRecord(void *event, void *stream) { return 0; }
int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
    static const float times[] = {9, 1, 2, 0.5, 4, 7};
    static int turn;
    *milliseconds = times[turn++];
    return 0;
}
"""


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


@pytest.fixture
def bench(run_program, build, tmp_path):
    def run(before, after, *flags, driver=build / gpu.STAND_IN):
        (tmp_path / "k.launch").write_text(LAUNCH + ARGUMENTS)
        (tmp_path / "a.ptx").write_bytes(before)
        (tmp_path / "b.ptx").write_bytes(after)
        files = ["k.launch", "a.ptx", "b.ptx"]
        return run_program(gpu.RUNNER, f"--driver={driver}", *flags, *files, cwd=tmp_path)

    return run


def test_prepared_folder_runs_by_itself_and_gives_no_times(build, tmp_path):
    names = ["const_table_copy", "space_pointer_table", "space_shared_align", "pairs/histogram"]
    gpu.prepare(tmp_path / "made", build, names, ["clang22"])
    folder = (tmp_path / "made").rename(tmp_path / "moved here")
    done = subprocess.run(
        [folder / "run", f"--driver=./{gpu.STAND_IN}"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    rows = cells(done.stdout)[2:]
    assert len({row[1] for row in rows}) == 5
    assert {tuple(row[2:6]) for row in rows} == {("same", "-", "-", "-")}
    with pytest.raises(DevError, match="exists"):
        gpu.prepare(folder, build, names, ["clang22"])


def test_report_cases_run_with_their_own_flags(build, tmp_path):
    names = ["reports/index_divide_loop", "reports/special_sizes"]
    gpu.prepare(tmp_path / "made", build, names, ["nvcc"], "--fallback=trap")
    for name in names:
        written = tmp_path / f"made/{name.replace('/', '-')}.nvcc.optimized.ptx"
        assert b"trap;" in written.read_bytes()
    rows = cells(output_of([tmp_path / "made/run", f"--driver=./{gpu.STAND_IN}"]).decode())[2:]
    assert [row[2] for row in rows] == ["same", "same"]


def test_every_kernel_that_must_end_has_a_launch():
    wanted = {*kernels.names(), *kernels.names("pairs/*"), *report_cases.names()}
    wanted -= {"trap_spin_flag"}
    assert wanted <= set(kernels.launched_names())


@pytest.mark.parametrize(
    ("before", "after", "output"),
    [
        (COPY, edited(COPY, "[out], r0", "[out], 263"), "differs at b + 1"),
        (module(""), module(""), "no buffer changed"),
    ],
)
def test_wrong_output_fails(before, after, output, bench):
    done = bench(before, after)
    assert (done.returncode, cells(done.stdout)[0][2]) == (1, output)


def test_failed_launch_is_reported(bench):
    done = bench(COPY, edited(COPY, "[in]", "[in+4]"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "outside every buffer" in done.stderr


def test_without_a_driver_it_says_so(bench, tmp_path):
    done = bench(COPY, COPY, driver=tmp_path / "missing.so")
    assert (done.returncode, done.stdout) == (3, "")
    assert "there is no GPU" in done.stderr


def test_medians_and_their_ratio(bench, build, tmp_path):
    timer = tmp_path / "timer.so"
    command = ["cc", "-shared", "-fPIC", "-o", timer, "-Wl,--no-as-needed", build / gpu.STAND_IN]
    output_of([*command, f"-Wl,-rpath,{build}", "-xc", "-"], stdin=SCRIPTED_TIMER.encode())
    done = bench(COPY, COPY, "--repeats=3", driver=timer)
    assert cells(done.stdout)[0][2:6] == ["same", "4000.0", "1000.0", "0.250"], done.stderr
