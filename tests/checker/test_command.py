"""ptxopt-check's command line, its report, and launch files."""

import re

import pytest

from tests.support.check_modules import HEADER, edited, module
from tools.paths import TESTS

LOOP = """mov.u32 r0, 0;
L: ld.global.nc.u32 r1, [in];
st.u32 [out], r1;
add.u32 r0, r0, 1; setp.lt.u32 p0, r0, n; @p0 bra L;"""
LAUNCH = """version 1  # a comment
buffer a u32[4] 1 2 3
kernel k
grid 2
block 3
buffer b u32 0
arg ptr a+4
arg ptr b
arg u32 5
"""


@pytest.fixture
def check(run_program, tmp_path):
    (tmp_path / "a.ptx").write_bytes(module(LOOP))
    (tmp_path / "b.ptx").write_bytes(edited(module(LOOP), "[out], r1", "[out], r0"))

    def run(*arguments, launch=None, **options):
        if launch is not None:
            (tmp_path / "k.launch").write_text(launch)
            arguments = ("--launch=k.launch", *arguments)
        return run_program("ptxopt-check", *arguments, cwd=tmp_path, **options)

    return run


def test_agreement_gives_the_share_that_ran(check):
    done = check("a.ptx", "-", input=module(LOOP).decode())
    assert done.returncode == 0
    assert done.stdout.startswith("k: agree (100% of 11 instructions ran; trials: ")


def test_difference_names_the_address_the_lines_and_the_seed(check):
    done = check("--seed=42", "a.ptx", "b.ptx")
    assert done.returncode == 1
    assert re.search(r"the byte at 0x[0-9a-f]+ \(parameter 1 \+ 0\) is 0x", done.stdout)
    assert "a.ptx:11: st.u32 [out], r1;\n  b.ptx:11: st.u32 [out], r0;\n" in done.stdout
    assert "of --seed=42" in done.stdout


def test_seed_alone_decides_the_inputs(check):
    first, again, other = (check(f"--seed={n}", "--dump", "a.ptx", "a.ptx").stdout for n in "112")
    assert first == again
    assert first.splitlines()[:-1] != other.splitlines()[:-1]


def test_counts(check):
    done = check("--counts", "a.ptx", "a.ptx", launch=LAUNCH)
    rows = re.findall(r"^  ([a-z ]+?) +(\d+) +\2$", done.stdout, re.M)
    threads, trips = 6, 5
    assert {name: int(count) / threads for name, count in rows} == {
        "instructions": 6 + 5 * trips,
        "generic stores": trips,
        "global loads": trips,
        "nc loads": trips,
        "param loads": 3,
    }


def test_kernels_are_chosen_by_demangled_names_too(check, tmp_path):
    ptx = module(LOOP) + b".entry _Z4idlev() { ret; }"
    (tmp_path / "two.ptx").write_bytes(ptx)
    both = check("two.ptx", "two.ptx")
    assert (both.returncode, both.stdout.splitlines()[-1]) == (
        3,
        "1 agree, 0 differ, 1 inconclusive",
    )
    assert check("--kernel=k", "two.ptx", "two.ptx").returncode == 0
    assert check("--kernel=idle", "two.ptx", "two.ptx").stdout.startswith("idle(): inconclusive")
    assert check("two.ptx", "a.ptx").returncode == 1


def test_module_with_nothing_to_run_is_no_pass(check):
    assert check("-", "a.ptx", input=HEADER).returncode == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.ptx"], "expected two files"),
        (["-", "-"], "only one file"),
        (["a.ptx", "missing.ptx"], "cannot read 'missing.ptx'"),
        (["a.ptx", "-"], "<stdin>:1:1: error:"),
        (["--kernel=q*", "a.ptx", "a.ptx"], "matches 'q*'"),
        (["--seed=-1", "a.ptx", "a.ptx"], "--seed takes a number"),
        (["--trials=0", "a.ptx", "a.ptx"], "--trials takes a number"),
        (["--assume=luck", "a.ptx", "a.ptx"], "luck"),
        (["--frob", "a.ptx", "a.ptx"], "unknown option '--frob'"),
        (["--launch=missing", "a.ptx", "a.ptx"], "cannot read 'missing'"),
    ],
)
def test_bad_usage_or_input(arguments, message, check):
    done = check(*arguments, input="not ptx")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (LAUNCH, "", ":1: error: the file describes no launch"),
        ("version 1", "", ":2: error: expected 'version 1'"),
        ("version 1", "version 2", "the only version"),
        ("kernel k", "kernel j", ":3: error: the module does not define 'j'"),
        ("grid 2", "grid 0", ":4: error: expected a number from 1"),
        ("grid 2", "grid 1 1 1 1", "expected the end of the line"),
        ("block 3", "block 64 64", "at most 1024 threads"),
        ("block 3", "blocks 3", "found 'blocks'"),
        ("buffer b", "buffer a", "expected a new name"),
        ("u32[4] 1 2 3", "u32[2] 1 2 3", "found '3'"),
        ("u32[4]", "u32[99999999999999]", "at most 64 GiB"),
        ("1 2 3", "random 1", "before the end of the line"),
        ("a+4", "a+17", "a place in an earlier buffer"),
        ("u32 5", "u32 -5", "a value of that type"),
        ("u32 5", "u8 256", "a value of that type"),
        ("u32 5", "u64 5", ":9: error: parameter 2 has 4 bytes, not 8"),
        ("arg u32 5", "", "takes 3 arguments, not 2"),
        ("grid 2", "variable v u32 1", "no global or const 'v'"),
    ],
)
def test_bad_launch_file(old, new, message, check):
    done = check("a.ptx", "a.ptx", launch=LAUNCH.replace(old, new))
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "flag", "message"),
    [
        ("a+4", "a+16", "--blocks=1", "outside every buffer"),
        ("u32 5", "u32 50", "--steps=100", "step budget"),
        ("ptr b", "ptr a+4", "--blocks=1", ".nc load"),
    ],
)
def test_launch_that_stops_is_inconclusive(old, new, flag, message, check):
    done = check(flag, "a.ptx", "a.ptx", launch=LAUNCH.replace(old, new))
    assert done.returncode == 3
    assert "the launch on line 3 stops" in done.stdout
    assert message in done.stdout


def test_later_launch_that_stops_early_is_not_hidden(check):
    second = "kernel k\narg ptr null\narg ptr a\narg u32 1\n"
    done = check("a.ptx", "a.ptx", launch=LAUNCH + second)
    assert done.returncode == 3
    assert "the launch on line 10 stops" in done.stdout


def test_every_accepted_form_gets_a_verdict(compare):
    for path in sorted((TESTS / "syntax" / "accepted").glob("*.ptx")):
        assert compare(path.read_bytes(), path.read_bytes(), "--trials=2").verdict != "differ"
