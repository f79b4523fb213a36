"""The guard's view of lengths and of block sizes, and what it spares ptxas."""

import pytest

from tests.support.adoption import HEADER, NC, environment, script

KERNEL = """
.visible .entry NAME(.param .u64 from, .param .u64 to) BOUNDS
{
	.reg .b32 %r<4>;
	.reg .b64 %in, %out;
	ld.param.u64 %in, [from];
	ld.param.u64 %out, [to];
	cvta.to.global.u64 %in, %in;
	cvta.to.global.u64 %out, %out;
	ld.global.u32 %r1, [%in];
	// NAME is padded here
	st.global.u32 [%out], %r1;
	REST
	ret;
}
"""
# Where the victim has an .nc load, it is edited before ptxas, and the log after.
PTXAS = """echo "$*" >>runs
for word; do
    shift
    case $word in *.ptx) input=$word word=edited.ptx;; esac
    set -- "$@" "$word"
done
code= log=
if sed -n '/entry victim/,$p' "$input" | grep -qF .nc; then code='CODE' log='LOG'; fi
sed "$code" "$input" >edited.ptx
ptxas "$@" 2>&1 | sed "FIRST;$log" >&2
cat "$input"
"""
SECOND_COPY = "ld.global.u32 %r2, [%in+OFFSET]; st.global.u32 [%out+64], %r2;"


def kernel(name, rest="", bounds=""):
    return KERNEL.replace("NAME", name).replace("REST", rest).replace("BOUNDS", bounds)


def padding(count):
    return f"s|// victim is padded here|{'mad.lo.u32 %r1, %r1, %r1, %r1;' * count}|"


@pytest.fixture
def guard(run_program, tmp_path):
    """Gives whether the victim stays rewritten, the messages, and each run's arguments."""

    def run(ptx, code="", log="", first="", output="out.cubin"):
        (tmp_path / "in.ptx").write_text(HEADER + ptx)
        (tmp_path / "runs").write_text("")
        body = PTXAS.replace("CODE", code).replace("LOG", log).replace("FIRST", first)
        ptxas = script(tmp_path / "fake", body)
        env = environment(PTXOPT_FLAGS="--strict --guard --restrict", PTXOPT_PTXAS=ptxas)
        command = ["-arch=sm_90", "in.ptx", "-o", output]
        done = run_program("ptxopt-ptxas", *command, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        is_rewritten = NC in done.stdout.partition("entry victim")[2]
        return is_rewritten, done.stderr, (tmp_path / "runs").read_text().splitlines()

    return run


@pytest.mark.parametrize("output", ["out.cubin", "/dev/null"])
def test_a_kernel_that_is_longer_for_nothing_is_put_back(guard, output):
    stays, messages, _ = guard(kernel("other") + kernel("victim"), padding(20), output=output)
    assert not stays
    assert "kept the original of 'victim': it grew from" in messages
    assert "other" not in messages


def test_a_few_instructions_are_no_reason(guard):
    assert guard(kernel("victim"), padding(2))[:2] == (True, "")


@pytest.mark.parametrize("offset", ["0", "64"], ids=["a load went", "a wait went"])
def test_a_longer_kernel_may_have_gained_in_memory(guard, offset):
    ptx = kernel("victim", SECOND_COPY.replace("OFFSET", offset))
    assert guard(ptx, padding(20))[:2] == (True, "")


def test_a_longer_kernel_may_have_lost_its_frame(guard):
    edits = {"first": "s/ 0 bytes stack/ 64 bytes stack/", "log": "s/64 bytes stack/0 bytes stack/"}
    assert guard(kernel("victim"), padding(20), **edits)[:2] == (True, "")


@pytest.mark.parametrize(
    ("bounds", "stays"),
    [("", False), (".maxntid 256", False), (".maxntid 1024", True), (".reqntid 8, 4", True)],
)
def test_only_whole_blocks_are_resident(guard, bounds, stays):
    edits = {"first": "s/Used [0-9]*/Used 40/", "log": "s/Used 40/Used 64/"}
    assert guard(kernel("victim", bounds=bounds), **edits)[0] == stays


def test_a_rewritten_callee_brings_in_only_its_callers(guard):
    ptx = (
        ".func callee() { .reg .b32 %dead; mov.u32 %dead, 1; ret; }\n"
        ".entry caller() { call callee; ret; }\n"
        ".entry bystander() { ret; }\n"
    )
    _, messages, (_, baseline) = guard(ptx)
    assert messages == ""
    assert "--entry=caller " in baseline
