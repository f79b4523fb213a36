"""As text, a remark that a function repeats is printed once, with a count."""

import json
import re
from collections import Counter

import pytest

from tests.support.adoption import COPY_KERNEL, HEADER, environment
from tools import kernels

REMARK = re.compile(r"\S+: remark: (missed: )?(.*?)(?: \((\d+) times\))? \[(\S+)\]")


def copies(name, count):
    steps = "".join(
        f"ld.global.u32 %r1, [%rd3+{4 * i}];\nst.global.u32 [%rd4+{4 * i}], %r1;\n"
        for i in range(1, count)
    )
    return COPY_KERNEL.replace("NAME", name).replace("ret;", steps + "ret;")


MODULE = HEADER + copies("thrice", 3) + copies("once", 1) + copies("twice", 2)


def folded(text):
    """The function, kind, pass and text of each printed remark, with its count."""
    for line in text.splitlines():
        if found := re.search(r"In function '(.*)':$", line):
            function = found[1]
        elif found := REMARK.fullmatch(line):
            kind = "missed" if found[1] else "applied"
            yield (function, kind, found[4], found[2]), int(found[3] or 1)


@pytest.mark.parametrize("flags", [[], ["--restrict"]])
def test_the_counts_are_those_of_json(run_program, flags):
    repeated = 0
    for ptx in [MODULE, *(kernels.ptx(name, "nvcc").read_text() for name in kernels.names()[::8])]:
        messages = json.loads(run_program("ptxopt", "--remarks=json", *flags, input=ptx).stderr)
        expected = Counter((m["demangled"], m["kind"], m["pass"], m["text"]) for m in messages)
        text = run_program("ptxopt", "--remarks", *flags, input=ptx).stderr
        assert list(folded(text)) == list(expected.items())
        repeated += len(messages) - len(expected)
    assert repeated > 0


def test_the_first_gives_the_place_and_the_cause(run_program):
    flags = ["--remarks", "--stats", "--passes=promote-nc"]
    lines = run_program("ptxopt", *flags, input=MODULE).stderr.splitlines()
    assert re.fullmatch(r"<stdin>:13:2: remark: missed: .* \(3 times\) \[promote-nc\]", lines[1])
    assert lines[2].startswith("<stdin>:14:2: note: ")
    assert lines[3] == "<stdin>: In function 'once':"
    assert "times" not in lines[4]
    assert lines[-1].split() == ["promote-nc", "0", "6"]


@pytest.mark.parametrize("wrapper", [["ptxopt-ptxas"], ["ptxopt-cc", "nvcc", "-cubin"]])
def test_the_wrappers_fold_too(run_program, tmp_path, wrapper):
    (tmp_path / "in.ptx").write_text(MODULE)
    env = environment(PTXOPT_FLAGS="--remarks")
    done = run_program(*wrapper, "-arch=sm_90", "in.ptx", cwd=tmp_path, env=env)
    assert "(3 times)" in done.stderr
    assert done.stderr == run_program("ptxopt", "--remarks", "in.ptx", cwd=tmp_path).stderr
