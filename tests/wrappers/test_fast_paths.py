"""-O3 and --specialize through the wrappers, and the guard that comes with the former."""

import re

import pytest

from tests.support.adoption import NC, call, embedded_ptx, environment, module_of, script
from tools import kernels

DIVIDER = """
.visible .entry NAME(.param .u64 from, .param .u64 to, .param .u32 count, .param .u32 width)
{
	.reg .pred %p;
	.reg .b32 %i, %n, %w, %q;
	.reg .b64 %in, %out, %at;
	ld.param.u64 %in, [from];
	ld.param.u64 %out, [to];
	cvta.to.global.u64 %in, %in;
	cvta.to.global.u64 %out, %out;
	ld.param.u32 %n, [count];
	ld.param.u32 %w, [width];
	mov.u32 %i, %tid.x;
	setp.ge.s32 %p, %i, %n;
	@%p bra DONE;
LOOP:
	div.s32 %q, %i, %w;
	mad.wide.s32 %at, %q, 4, %in;
	ld.global.u32 %q, [%at];
	mad.wide.s32 %at, %i, 4, %out;
	st.global.u32 [%at], %q;
	add.s32 %i, %i, 1024;
	setp.lt.s32 %p, %i, %n;
	@%p bra LOOP;
DONE:
	ret;
}
"""
TESTED = "$ptxopt_fallback"
CASE = kernels.FOLDER / "reports/index_divide_loop.cu"
# The victim's text is in $victim. Each run is logged, and its input becomes the standard output.
PTXAS = """echo "$*" >>runs
for word; do case $word in *.ptx) input=$word;; esac; done
victim=$(sed -n '/entry victim/,$p' "$input")
tested() { echo "$victim" | grep -qF ptxopt_fallback; }
promoted() { echo "$victim" | grep -qF .nc; }
edit='s/Used [0-9]*/Used 20/'
if HARM; then edit="$edit;/for victim/,/Used/s/Used [0-9]*/Used 64/"; fi
ptxas "$@" 2>&1 | sed "$edit" >&2
cat "$input"
"""


@pytest.fixture
def assemble(run_program, tmp_path):
    """Gives the two kernels as they were assembled, the messages, and each run's arguments."""
    dividers = "".join(DIVIDER.replace("NAME", name) for name in ("other", "victim"))
    (tmp_path / "in.ptx").write_text(module_of() + dividers)

    def run(flags, *arguments, harm="tested"):
        (tmp_path / "runs").write_text("")
        ptxas = script(tmp_path / "fake", PTXAS.replace("HARM", harm))
        env = environment(PTXOPT_FLAGS=f"--strict {flags}", PTXOPT_PTXAS=ptxas)
        command = ["-arch=sm_90", *arguments, "in.ptx", "-o", "out.cubin"]
        done = run_program("ptxopt-ptxas", *command, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        _, other, victim = done.stdout.split(".entry ")
        return other, victim, done.stderr, (tmp_path / "runs").read_text().splitlines()

    return run


@pytest.mark.parametrize(
    ("flags", "arguments", "tested"),
    [
        ("-O3", [], ["other"]),
        ("-O3", ["-O2"], ["other"]),
        ("-O2 -O3", [], ["other"]),
        ("--no-guard -O3 --guard", [], ["other"]),
        ("-O3 --no-guard", [], ["other", "victim"]),
        ("--no-guard -O3", [], ["other", "victim"]),
        ("-O3 --guard", ["--no-guard"], ["other", "victim"]),
        ("-O3 -O2", [], []),
        ("", ["-O3"], []),
        ("", ["-O", "3"], []),
        ("--specialize=*:3=96", [], ["other", "victim"]),
        ("-O3 -O2 --specialize=*:3=96", [], ["other", "victim"]),
        ("--specialize=*:3=96 --guard", [], ["other"]),
    ],
)
def test_who_keeps_a_fast_path(assemble, flags, arguments, tested):
    *texts, _, runs = assemble(flags, *arguments)
    assert [text.partition("(")[0] for text in texts if TESTED in text] == tested
    levels = " ".join(word for word in arguments if word != "--no-guard")
    for run in runs:
        assert levels in run
        # Whole words, since the name of a temporary folder may hold "-O".
        assert re.findall(r"(?<!\S)-O\S*", run) == re.findall(r"-O\S*", levels)


def test_a_kernel_that_any_fast_path_harms_is_left_as_without_the_flag(assemble):
    other, victim, messages, _ = assemble("-O3 --restrict")
    assert TESTED in other
    assert NC in victim
    assert victim == assemble("--restrict")[1]
    assert re.fullmatch(r".*note: left fast-paths out of 'victim': .* occupancy .*\n", messages)


def test_only_the_first_and_last_runs_are_of_the_whole_module(assemble):
    first, *between, last = assemble("-O3 --restrict")[3]
    assert "--entry" not in first + last
    assert len(between) > 1
    assert all("--entry=victim " in run for run in between)


def test_a_fast_path_loses_only_the_pass_that_harms_it(assemble):
    other, victim, messages, _ = assemble("-O3", harm='echo "$victim" | grep -qF mul.hi')
    assert ("mul.hi" in other, "mul.hi" in victim, TESTED in victim) == (True, False, True)
    assert "left use-reciprocals out of 'victim'" in messages


def test_the_original_is_not_assembled_where_nothing_can_be_worse(assemble):
    _, victim, messages, runs = assemble("-O3", harm="false")
    assert (TESTED in victim, messages, len(runs)) == (True, "", 1)


def test_a_kernel_that_was_as_bad_before_keeps_its_fast_path(assemble):
    _, victim, messages, runs = assemble("-O3", harm="true")
    assert (TESTED in victim, messages, len(runs)) == (True, "", 2)


@pytest.mark.parametrize("arguments", [["-c"], ["-e", "other,victim"]])
def test_the_guard_chooses_no_entries_where_it_cannot(assemble, arguments):
    other, victim, _, runs = assemble("-O3", *arguments)
    assert (TESTED in other, TESTED in victim) == (True, False)
    assert not any("--entry" in run for run in runs)


@pytest.mark.parametrize(
    ("harm", "lost"),
    [("promoted", ["promote-nc"]), ("tested || promoted", ["fast-paths", "promote-nc"])],
)
def test_more_is_lost_only_where_the_fast_path_is_not_enough(assemble, harm, lost):
    _, victim, messages, _ = assemble("-O3 --restrict", harm=harm)
    assert (NC in victim, TESTED in victim) == (False, "fast-paths" not in lost)
    assert " and ".join(lost) in messages


def test_report_counts_the_fast_path_and_the_whole(run_program, tmp_path):
    command = ["-arch=sm_90", kernels.ptx("reports/index_divide_wide", "nvcc"), "-o", "k.cubin"]

    def rows(flags):
        env = environment(PTXOPT_FLAGS=f"--report --no-guard {flags}")
        report = run_program("ptxopt-ptxas", *command, cwd=tmp_path, env=env).stderr
        found = re.findall(r"^  (instructions|with the fallback) +(\d+) +(\d+)$", report, re.M)
        return {label: int(after) for label, _, after in found}

    plain, alone, real = rows("-O2"), rows("-O3 --fallback=trap"), rows("-O3")
    assert list(plain) == list(alone) == ["instructions"]
    assert alone["instructions"] == real["instructions"]
    assert real["with the fallback"] > max(plain["instructions"], real["instructions"])
    assert "CALL" in call("cuobjdump", "-sass", tmp_path / "k.cubin"), "the fallback must stay"


@pytest.mark.parametrize(
    ("ours", "is_tested", "traps"),
    [
        ([], False, False),
        (["-O3"], True, False),
        (["--specialize=add_tiled:4=96,block=256", "--fallback=trap"], True, True),
    ],
)
def test_launcher_takes_its_own_level_and_not_the_compilers(
    launch, compiler, work, ours, is_tested, traps
):
    (work / "k.cu").write_text(f'#include "pair.h"\n#include "{CASE}"\n')
    launch(*ours, *compiler, "-O3", "-c", "k.cu", "-o", "k.o", flags="--strict")
    ptx = embedded_ptx(work / "k.o")
    assert (TESTED in ptx, "trap;" in ptx) == (is_tested, traps)
    assert ("BPT.TRAP" in call("cuobjdump", "-sass", work / "k.o")) == traps
