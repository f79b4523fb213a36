"""./dev gpu: the folder that it prepares, run with the executor standing in for the driver."""

import subprocess

import pytest

from tests.support.check_modules import edited, module
from tools import kernels
from tools.gpu.fallbacks import Versions, has_test
from tools.gpu.folder import BUDGET, STAND_IN, prepare
from tools.gpu.launches import launches_in
from tools.gpu.runs import runs_of
from tools.process import DevError, output_of

TRAP = "--fallback=trap"


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


def test_prepared_folder_runs_by_itself_and_gives_no_times(build, tmp_path):
    names = ["const_table_copy", "space_pointer_table", "space_shared_align", "pairs/histogram"]
    prepare(tmp_path / "made", build, names, ["clang22"])
    folder = (tmp_path / "made").rename(tmp_path / "moved here")
    command = [folder / "run", f"--driver=./{STAND_IN}", "--output=my table"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "my table").read_text() == done.stdout
    rows = cells(done.stdout)[2:]
    assert len({row[1] for row in rows}) == 5
    assert {tuple(row[2:6]) for row in rows} == {("same", "-", "-", "-")}
    settings = {setting for row in rows for setting in row[7].split(", ")}
    assert settings == {"-O2", "-O3", "-O3 fallback", "--restrict", "unchanged"}
    assert f"--budget={BUDGET} " in (folder / "run").read_text()
    with pytest.raises(DevError, match="exists"):
        prepare(folder, build, names, ["clang22"])
    assert (folder / "plan").exists()


def test_refused_flag_leaves_no_folder(build, tmp_path):
    with pytest.raises(DevError, match="unknown option"):
        prepare(tmp_path / "made", build, ["const_table_copy"], ["nvcc"], "--nonsense")
    assert not (tmp_path / "made").exists()


def test_report_cases_run_with_their_own_flags(build, tmp_path):
    names = ["reports/index_divide_loop", "reports/special_sizes"]
    prepare(tmp_path / "made", build, names, ["nvcc"], "-O3", TRAP)
    for name in names:
        written = tmp_path / f"made/{name.replace('/', '-')}.nvcc.O3.ptx"
        assert b"trap;" in written.read_bytes()
    rows = cells(output_of([tmp_path / "made/run", f"--driver=./{STAND_IN}"]).decode())[2:]
    assert [row[2] for row in rows] == ["same", "same"]


def test_every_kernel_has_a_launch():
    assert kernels.launched_names() == kernels.names("**/*")


@pytest.mark.parametrize(
    ("name", "flags", "change"),
    [
        ("reports/width_four_floats", ["-O3"], "in is misaligned by 4"),
        ("reports/overlap_unrolled", ["-O3"], "z is x"),
        ("reports/same_in_place", ["--assume=same-or-disjoint"], "dst is x"),
        ("reports/index_divide_loop", ["-O3"], "-7 in place of 7"),
        ("reports/special_sizes", ["--specialize=add_tiled:4=96,5=56,6=12,7=7"], "6 in place of 7"),
    ],
)
def test_fallback_launch_traps_and_the_plain_one_does_not(
    name, flags, change, build, optimize, compare, tmp_path
):
    runs = {setting: run for run in runs_of(build, name, "nvcc") for setting in run.settings}
    plain, fallback = runs["-O3"], runs["-O3 fallback"]
    assert (plain.change, fallback.change) == ("", change)
    assert plain.optimized == fallback.optimized == optimize(plain.original, *flags)
    trapping = optimize(plain.original, *flags, TRAP)
    for run in (plain, fallback):
        (tmp_path / "k.launch").write_text(run.launch.text(run.change))
        report = compare(run.original, trapping, f"--launch={tmp_path}/k.launch").report
        assert ("the kernel traps" in report) == (run is fallback), report


def guarded(test, body):
    """A module with no test, and two with one: with the body as its fallback, and with a trap."""
    head = f"{test} @p0 bra $ptxopt_fallback; $ptxopt_tuned: {body} ret; $ptxopt_fallback:"
    return module(body), module(f"{head} {body}"), module(f"{head} trap;")


def copying(source):
    """Each thread stores the element of `in` that `source` leaves in r1."""
    return f"""mov.u32 r0, %ctaid.x; mad.lo.u32 r0, r0, 8, i; {source}
        mad.wide.s32 a0, r1, 4, in; ld.global.f32 f0, [a0]; add.f32 f0, f0, f0;
        mad.wide.u32 a1, r0, 4, out; st.global.f32 [a1], f0;"""


(LAUNCH,) = launches_in(
    "version 1\ngrid 50\nblock 8 # common\nbuffer a f32[1000] random 1 2\nkernel k\n"
    "buffer b f32[400] 0\narg ptr a\narg ptr b\narg s32 2\n"
)
IN_PLACE = "setp.eq.u64 p0, in, out;"
NEGATIVE = "setp.lt.s32 p0, n, 0;"
LONG_IF_NEGATIVE = """{ mul.lo.s32 r2, n, 20;
    again: add.s32 r2, r2, 1; setp.lt.s32 p1, r2, 0; @p1 bra again; }"""


@pytest.mark.parametrize(
    ("test", "source", "change"),
    [
        (IN_PLACE, "mov.u32 r1, r0;", "b is a"),
        (IN_PLACE, "add.u32 r1, r0, 400;", "b is a"),
        (IN_PLACE, "xor.b32 r1, r0, 1;", None),
        (IN_PLACE, "xor.b32 r1, r0, 8; setp.lt.u32 p1, r0, 16; selp.u32 r1, r1, r0, p1;", None),
        (IN_PLACE, "add.u32 r1, r0, 80; setp.lt.u32 p1, r0, 8; selp.u32 r1, r0, r1, p1;", None),
        (NEGATIVE, "mad.lo.s32 r1, n, n, r0;", "-2 in place of 2"),
        (NEGATIVE, "add.u32 r1, r0, 2; add.s32 r1, r1, n;", None),
        (NEGATIVE, "mov.u32 r1, r0; setp.lt.s32 p1, n, 0; @p1 ret;", None),
        (NEGATIVE, f"mov.u32 r1, r0; {LONG_IF_NEGATIVE}", None),
    ],
    ids=["own", "beyond", "race", "next", "far", "alike", "elsewhere", "no work", "more work"],
)
def test_varied_launch_must_be_safe_on_a_whole_grid(test, source, change, compare):
    versions = Versions(compare, *guarded(test, copying(source)))
    assert versions.takes_fast_path(LAUNCH)
    found = versions.fallback_launch(LAUNCH)
    assert (found and found.change) == change


def test_launch_that_fails_the_test_is_varied_to_pass_it(compare):
    versions = Versions(compare, *guarded("setp.ne.u32 p0, n, 3;", copying("mov.u32 r1, r0;")))
    assert (versions.takes_fast_path(LAUNCH), versions.takes_fallback(LAUNCH)) == (False, True)
    assert versions.fast_launch(LAUNCH).change == "3 in place of 2"


@pytest.mark.parametrize("label", ["$ptxopt_fallback", "$ptxopt_fallback_loop7"])
def test_inverted_test_differs_in_its_branch_alone(label, compare):
    original, *others = guarded(IN_PLACE, copying("xor.b32 r1, r0, 1;"))
    optimized, trapping = (edited(ptx, "$ptxopt_fallback", label) for ptx in others)
    assert (has_test(original, "k"), has_test(optimized, "k")) == (False, True)
    inverted = Versions(compare, original, optimized, trapping).inverted(LAUNCH)
    assert inverted == edited(optimized, "@p0 bra", "@!p0 bra")
    with pytest.raises(DevError, match="cannot be inverted"):
        Versions(compare, original, optimized, optimized).inverted(LAUNCH)


def test_kernel_that_no_launch_can_fail_has_its_test_inverted(build):
    *_, plain, inverted = runs_of(build, "address_widened_index", "nvcc", ["-O3"])
    assert (plain.settings, inverted.settings) == (("-O3",), ("-O3 test inverted",))
    assert plain.launch == inverted.launch
    assert abs(len(plain.optimized) - len(inverted.optimized)) == 1
