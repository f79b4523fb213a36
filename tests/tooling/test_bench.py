"""ptxopt-bench, with the executor for a driver, and scripted_driver.c for its timer."""

import os
import re
import subprocess

import pytest

from tests.support.check_modules import edited, module
from tools import install, sass
from tools.gpu.folder import RUNNER, STAND_IN
from tools.paths import ROOT, TESTS
from tools.process import output_of

COPY = module("mad.wide.u32 out, i, 4, out; ld.global.u32 r0, [in]; st.global.u32 [out], r0;")
FAULTY = edited(COPY, "[in]", "[in+4]")
LAUNCH = "version 1\nkernel k\nblock 4\nbuffer a u32 7\nbuffer b u32[4] 0\n"
ARGUMENTS = "arg ptr a\narg ptr b\narg u32 0\n"
ALONE = LAUNCH.replace("block 4", "block 1") + ARGUMENTS
HEAD = [
    *("module", "kernel", "output", "before, us", "after, us", "ratio", "device", "setting"),
    *("caches", "rounds", "spread before", "spread after", "control", "noise", "verdict"),
]


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


def rows(done):
    return [
        dict(zip(HEAD, row, strict=True)) for row in cells(done.stdout) if len(row) == len(HEAD)
    ]


def outputs(done):
    """Of a plan, whose table has a head."""
    return [row["output"] for row in rows(done)[2:]]


def saying(comment, ptx=COPY):
    return ptx + f"// {comment}\n".encode()


@pytest.fixture(scope="session")
def scripted(build, tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "scripted.so"
    source = TESTS / "tooling/scripted_driver.c"
    linking = ["-Wl,--no-as-needed", build / STAND_IN, f"-Wl,-rpath,{build}"]
    output_of(["cc", "-shared", "-fPIC", f"-I{ROOT}", "-o", library, source, *linking])
    return library


@pytest.fixture
def bench(run_program, build, tmp_path):
    def run(before, after, *flags, driver=build / STAND_IN, launch=LAUNCH + ARGUMENTS, **options):
        (tmp_path / "k.launch").write_text(launch)
        (tmp_path / "a.ptx").write_bytes(before)
        (tmp_path / "b.ptx").write_bytes(after)
        files = ["k.launch", "a.ptx", "b.ptx"]
        return run_program(RUNNER, f"--driver={driver}", *flags, *files, cwd=tmp_path, **options)

    return run


@pytest.fixture
def planned(scripted, tmp_path):
    """Writes a plan of (before, after, settings), and gives the runner's arguments."""

    def write(*pairs):
        names = {}
        for ptx in (ptx for pair in pairs for ptx in pair[:2]):
            (tmp_path / names.setdefault(ptx, f"{len(names)}.ptx")).write_bytes(ptx)
        (tmp_path / "k.launch").write_text(LAUNCH + ARGUMENTS)
        lines = [f"k.launch {names[a]} {names[b]} {' '.join(rest)}\n" for a, b, *rest in pairs]
        (tmp_path / "plan").write_text("".join(["# a comment\n\n", *lines]))
        return [f"--driver={scripted}", "--plan=plan", "--repeats=7"]

    return write


@pytest.fixture
def runner(run_program, tmp_path):
    return lambda *arguments: run_program(RUNNER, *arguments, cwd=tmp_path)


@pytest.fixture
def calls(tmp_path):
    return lambda: (tmp_path / "calls").read_text().splitlines()


def test_declarations_match_the_toolkit(tmp_path):
    """Each constant has NVIDIA's value, and each function takes arguments of NVIDIA's kinds."""
    header = ROOT / "programs/bench/cuda.h"
    constants = re.findall(r"^    (CU\w+) = ", header.read_text(), re.M)
    assert len(constants) > 5
    (tmp_path / "k.cpp").write_text(f"""
        #include <stddef.h>
        #include <stdint.h>
        #include <tuple>
        namespace ours {{
        #include "{header}"
        }}
        #include <cuda.h>
        template <class T> using Kind =
            char (*)[sizeof(T) + 16 * std::is_pointer_v<T> + 32 * std::is_floating_point_v<T>];
        template <class R, class... A> std::tuple<Kind<R>, Kind<A>...> kinds(R (*)(A...));
        #define CHECK(name, ...) static_assert(std::is_same_v< \\
            decltype(kinds(::name)), decltype(kinds((int (*)(__VA_ARGS__))0))>, #name);
        CUDA_FUNCTIONS(CHECK)
        {"".join(f"static_assert(int(ours::{name}) == int(::{name}));" for name in constants)}
        """)
    output_of([install.nvidia("nvcc"), "-std=c++17", "-c", "k.cpp"], cwd=tmp_path)


def test_head_names_the_columns(runner, build):
    done = runner(f"--driver={build / STAND_IN}")
    assert (done.returncode, cells(done.stdout)[0]) == (0, HEAD)


@pytest.mark.parametrize(
    ("before", "after", "output"),
    [
        (COPY, edited(COPY, "[out], r0", "[out], 263"), "differs at b + 1"),
        (module(""), module(""), "no buffer changed"),
    ],
)
def test_wrong_output_fails_and_is_not_timed(before, after, output, bench, scripted):
    done = bench(before, after, driver=scripted)
    assert (done.returncode, cells(done.stdout)[0][2:6]) == (1, [output, "-", "-", "-"])


@pytest.mark.parametrize(
    ("stored", "output", "is_timed"),
    [
        ("0f3F800001", "rounding differs at b + 4", True),
        ("0f3F810000", "differs at b + 6", False),
        ("0f7FFFFFFF", "differs at b + 4", False),
    ],
)
def test_floats_that_only_round_differently_are_timed(stored, output, is_timed, bench, scripted):
    before = module("st.global.f32 [out+4], 0f3F800000;")
    launch = ALONE.replace("u32[4]", "f32[4]")
    done = bench(before, edited(before, "0f3F800000", stored), driver=scripted, launch=launch)
    (row,) = rows(done)
    assert (done.returncode, row["output"], row["ratio"] != "-") == (1, output, is_timed)


def test_rounding_hides_no_other_difference(bench):
    before = module("st.global.f32 [out], 0f3F800000; st.global.u32 [out+4], 8;")
    after = edited(edited(before, "0f3F800000", "0f3F800001"), ", 8;", ", 9;")
    done = bench(before, after, launch=ALONE.replace("u32[4] 0", "f32 0 u32 0"))
    assert rows(done)[0]["output"] == "differs at b + 4"


def test_failed_launch_is_reported(bench):
    done = bench(COPY, FAULTY)
    assert (done.returncode, done.stdout) == (2, "")
    assert "outside every buffer" in done.stderr


def test_without_a_driver_it_says_so(bench, tmp_path):
    done = bench(COPY, COPY, "--output=table", driver=tmp_path / "missing.so")
    assert (done.returncode, done.stdout) == (3, "")
    assert "there is no GPU" in done.stderr
    assert not (tmp_path / "table").exists()


@pytest.mark.parametrize("space", ["global", "const"])
def test_variable_is_set_for_its_launch_alone(space, bench):
    before = module(f"ld.{space}.u32 r0, [v]; st.global.u32 [out], r0;", f".{space} .u32 v = 5;")
    again = ALONE.removeprefix("version 1\n")
    launch = f"{ALONE}variable v u32 9\n{again}"
    for stored, wanted in (
        ("9", ["same", "differs at b + 0"]),
        ("5", ["differs at b + 0", "same"]),
    ):
        done = bench(before, edited(before, "[out], r0", f"[out], {stored}"), launch=launch)
        assert [row["output"] for row in rows(done)] == wanted


COUNTER = module(
    "ld.global.u32 r0, [v+4]; add.u32 r0, r0, 1; st.global.u32 [v+4], r0;",
    ".global .u32 v[2] = {3, 4};",
)


@pytest.mark.parametrize(
    ("after", "output"),
    [
        (COUNTER, "same"),
        (edited(COUNTER, "{3, 4}", "{8, 4}"), "same"),
        (edited(COUNTER, "r0, 1", "r0, 2"), "differs at v + 4"),
        (edited(COUNTER, "st.global.u32 [v+4], r0;", ""), "differs at v + 4"),
        (edited(COUNTER, "ret;", "st.global.u32 [v], 0; ret;"), "differs at v + 0"),
        (module(""), "differs at v + 0"),
    ],
)
def test_variables_are_compared(after, output, bench):
    done = bench(COUNTER, after, launch=ALONE)
    assert (done.returncode, rows(done)[0]["output"]) == (int(output != "same"), output)


def test_original_that_differs_from_itself_is_not_blamed_on_ptxopt(bench, scripted):
    done = bench(saying("varies"), COPY, driver=scripted)
    assert (done.returncode, cells(done.stdout)[0][2:4]) == (
        1,
        ["the original varies at b + 0", "-"],
    )


@pytest.mark.parametrize("most_allocations", ["3", "100"])
@pytest.mark.parametrize("place", ["out", "v"])
def test_every_launch_starts_from_the_same_memory(place, most_allocations, bench, scripted):
    """Also with no room on the device for copies of the buffers."""
    once = (
        f"ld.global.u32 r0, [{place}]; setp.ne.u32 p0, r0, 0; @p0 trap; st.global.u32 [{place}], 1;"
    )
    ptx = module(once, ".global .u32 v;")
    env = {**os.environ, "MOST_ALLOCATIONS": most_allocations}
    done = bench(ptx, ptx, "--caches=both", "--repeats=2", driver=scripted, launch=ALONE, env=env)
    assert [(row["caches"], row["rounds"]) for row in rows(done)] == [("warm", "2"), ("cold", "2")]


def test_medians_and_their_ratio(bench, scripted):
    before, after = saying("takes: 9000 2000 4000"), saying("takes: 1000 500 7000")
    done = bench(before, after, "--repeats=3", driver=scripted)
    assert cells(done.stdout)[0][2:6] == ["same", "4000.0", "1000.0", "0.250"], done.stderr
    assert rows(done)[0]["verdict"] == "too few rounds"


@pytest.mark.parametrize(
    ("before", "control", "after", "figures"),
    [
        ("100", "100", "99", "0.0% 0.0% 1.000 0.5% gain"),
        ("100", "100", "101", "0.0% 0.0% 1.000 0.5% loss"),
        ("100", "98", "99", "0.0% 0.0% 0.980 2.5% within noise"),
        ("100", "102", "102", "0.0% 0.0% 1.020 2.5% within noise"),
        ("95 100 105", "100", "92", "10.0% 0.0% 1.000 10.0% within noise"),
        ("95 100 105", "100", "90", "10.0% 0.0% 1.000 10.0% gain"),
        ("100", "90 100 110", "90", "0.0% 0.0% 1.000 20.0% within noise"),
        ("100", "100", "81 90 99", "0.0% 20.0% 1.000 20.0% within noise"),
        ("100 100 100 100 900", "100", "90", "0.0% 0.0% 1.000 0.6% gain"),
        ("4", "4", "3.6", "0.0% 0.0% 1.000 13.9% within noise"),
    ],
)
def test_gain_must_exceed_the_noise(before, control, after, figures, bench, scripted):
    original = saying(f"again: {control}", saying(f"takes: {before}"))
    (row,) = rows(bench(original, saying(f"takes: {after}"), "--repeats=9", driver=scripted))
    assert " ".join(row[name] for name in HEAD[-5:]) == figures


@pytest.mark.parametrize(
    ("caches", "preparation"),
    [("warm", "k {0}, copy 16, sweep 4, sweep 16"), ("cold", "sweep 32768")],
)
def test_only_the_kernel_stands_between_the_events(caches, preparation, bench, scripted, calls):
    """Only b is reset. The stand-in's cache has 8,192 bytes, and modules 1 to 3 are the sides."""
    assert bench(COPY, COPY, f"--caches={caches}", "--repeats=2", driver=scripted).returncode == 0
    sample = f"copy 16, {preparation}, delay 0, event 0, k {{0}}, event 0"
    wanted = ", ".join(sample.format(side) for side in (1, 2, 3, 2, 3, 1)).split(", ")
    assert calls()[-len(wanted) :] == wanted


def test_timer_kernels_keep_their_work_in_sass(bench, scripted, tmp_path):
    bench(COPY, COPY, "--repeats=1", driver=scripted)
    listing = sass.assemble((tmp_path / "timer.ptx").read_bytes(), "sm_90").listing()
    assert "LDG.E.U8" in listing
    assert listing.count("SR_CLOCKLO") >= 2


def test_plan_ends_with_a_summary(planned, runner, calls, tmp_path):
    half, double = saying("takes: 50"), saying("takes: 800")
    pairs = [(COPY, half, "-O3, -O2"), (COPY, double, "-O3"), (COPY, saying("alike"), "-O3")]
    done = runner(*planned(*pairs, (COPY, module(""), "-O3")), "--output=table")
    assert done.returncode == 1
    assert (tmp_path / "table").read_text() == done.stdout
    _, caption, summary = done.stdout.split("\n\n")
    assert caption.endswith("on executor, 4 blocks with a driver for CUDA 13.2:")
    assert cells(summary)[2:] == [
        ["-O2", "warm", "1", "1", "0", "0", "0", "0.500", "0.500", "0.500"],
        ["-O3", "warm", "4", "1", "1", "1", "1", "1.587", "0.500", "8.000"],
    ]
    kinds = [call.split()[0] for call in calls()]
    assert [kinds.count(kind) for kind in ("init", "load", "allocate")] == [1, 1 + 2 + 4, 4]


@pytest.mark.parametrize(
    ("bad", "output"),
    [
        (FAULTY, "outside every buffer"),
        (saying("on launch: crash"), "died"),
        (saying("on launch: hang"), "no answer within --timeout"),
    ],
    ids=["fault", "crash", "hang"],
)
def test_plan_goes_on_after_a_failure(bad, output, planned, runner):
    done = runner(*planned((COPY, bad), (COPY, COPY)), "--timeout=5")
    failed, after_it = outputs(done)
    assert (done.returncode, after_it) == (1, "same")
    assert failed.startswith("fails: ")
    assert output in failed


def test_failed_original_is_not_run_again(planned, runner, calls):
    bad = saying("on launch: crash")
    done = runner(*planned((bad, COPY), (bad, saying("other")), (COPY, COPY)))
    assert [text.split(":")[0] for text in outputs(done)] == [*["the original fails"] * 2, "same"]
    assert calls().count("misbehaves 0") == 1


def test_lost_device_ends_the_plan(planned, runner):
    done = runner(
        *planned((COPY, COPY), (COPY, saying("on launch: lose the device")), (COPY, COPY))
    )
    assert [text.split(":")[0] for text in outputs(done)] == ["same", "fails", "not run"]
    assert (done.returncode, done.stdout.count("geometric mean")) == (1, 1)


def test_budget_counts_the_drivers_compiler(planned, runner):
    done = runner(*planned((COPY, saying("on load: hang")), (COPY, COPY)), "--budget=5")
    assert (done.returncode, outputs(done)) == (1, ["not run: out of time"] * 2)


def test_rows_come_at_once_and_take_only_their_share(planned, build, tmp_path):
    """A thousand rounds would sleep for 30 seconds, and the share is under one."""
    pairs = [(saying("on launch: dawdle"),) * 2, *[(COPY, saying("on launch: hang"))] * 999]
    command = [build / RUNNER, *planned(*pairs), "--budget=500", "--repeats=1000", "--output=table"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        printed = "".join(process.stdout.readline() for _ in range(3))
        process.kill()
    assert 7 <= int(cells(printed)[2][HEAD.index("rounds")]) < 1000
    assert (tmp_path / "table").read_text() == printed


def test_kernels_print_outside_the_table(bench, scripted):
    done = bench(COPY, saying("on launch: print"), "--repeats=1", driver=scripted)
    assert (len(done.stdout.splitlines()), done.stderr.count("from a kernel")) == (1, 3)


@pytest.mark.parametrize(
    ("plan", "flag", "message"),
    [
        ("k.launch 0.ptx", "--repeats=1", "plan:1: error: expected a launch file and two modules"),
        ("# nothing", "--repeats=1", "the plan names nothing to run"),
        ("k.launch 0.ptx 0.ptx\nk.launch 0.ptx 9.ptx", "--repeats=1", "cannot read '9.ptx'"),
        ("k.launch 0.ptx 0.ptx", "--plan=missing", "cannot read 'missing'"),
        ("k.launch 0.ptx 0.ptx", "0.ptx", "--plan takes the place of the files"),
        ("k.launch 0.ptx 0.ptx", "--caches=hot", "warm, cold or both, not 'hot'"),
        ("k.launch 0.ptx 0.ptx", "--output=0.ptx", "cannot write '0.ptx': File exists"),
    ],
)
def test_bad_input_is_refused_before_the_gpu_is_opened(
    plan, flag, message, planned, runner, tmp_path
):
    arguments = planned((COPY, COPY))
    (tmp_path / "plan").write_text(plan)
    done = runner(*arguments, flag)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert (tmp_path / "0.ptx").read_bytes() == COPY
    assert not (tmp_path / "calls").exists()
