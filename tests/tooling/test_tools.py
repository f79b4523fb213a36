"""The measuring tools themselves: a figure or a check that cannot move would prove nothing."""

import argparse
from collections import Counter

import pytest

from tools import kernels, ptx_text, sass, shapes
from tools.commands.corpus import Trial
from tools.scoreboard.board import regressions
from tools.scoreboard.measure import Score, Subject

MODULE = b""".version 8.0
.target sm_90
.address_size 64
.extern .func left();
.extern .func right();
.global .u32 counter = 5;
.const .u32 limit = 6;
.visible .entry k(.param .u64 a, .param .u64 b)
{
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    ld.param.u64 %rd1, [a];
    ld.param.u64 %rd2, [b];
    ld.global.nc.u32 %r1, [%rd1];
    ld.global.u32 %r2, [%rd1+64];
    mad.lo.u32 %r3, %r1, 7, %r2;
    st.global.u32 [%rd2], %r3;
    ld.global.u64 %rd0, [%rd2+8];
    st.u32 [%rd0], %r3;
    call.uni left;
    ret;
}
"""


def code_and_data(ptx):
    return sass.assemble(ptx, relocatable=True).code_and_data()


def test_accesses_are_counted_by_kind():
    figures = sass.assemble(MODULE, relocatable=True).functions()["k"]
    counted = {key: figures[key] for key in ("loads", "nc", "stores", "generic", "local")}
    assert counted == {"loads": 3, "nc": 1, "stores": 1, "generic": 1, "local": 0}


def test_stack_and_instructions_of_a_known_kernel():
    ptx = kernels.ptx("param_helper_byvalue", "clang22").read_bytes()
    figures = sass.assemble(ptx, kernels.ARCH).total()
    assert (figures["instructions"], figures["stack"], figures["registers"]) == (1009, 488, 31)
    assert figures["local"] > 0


@pytest.mark.parametrize(
    ("old", "new"),
    [(b", 7,", b", 9,"), (b"= 5", b"= 4"), (b"= 6", b"= 4"), (b"i left", b"i right")],
)
def test_code_and_data_tell_modules_apart(old, new):
    assert code_and_data(MODULE.replace(old, new)) != code_and_data(MODULE)


def test_code_and_data_ignore_line_numbers():
    assert code_and_data(MODULE.replace(b"\n", b"\n\n")) == code_and_data(MODULE)


def test_ptxas_refusal_is_an_error_every_time():
    for _ in range(2):
        with pytest.raises(sass.AssemblyError, match="%r9"):
            sass.assemble(MODULE.replace(b"%r1, 7", b"%r9, 7"), relocatable=True)


@pytest.mark.parametrize(
    ("when", "misdeed", "fault"),
    [
        ("never", "cat", None),
        ("-O0", "cat; echo", "-O0 changes the text"),
        ("-O0 --reprint", "sed 's/, 7,/, 9,/'", "changes the code or data"),
        ("--verify-each", "exit 1", "ended with status 1"),
        ("--verify-each", "sed 's/mad.lo/mad.low/'", "ptxas"),
        ("--verify-each|", "cat; echo", "a second run changes"),
        ("--verify-each -O3", "exit 1", "-O3 ended with status 1"),
        ("--verify-each -O3", "sed 's/mad.lo/mad.low/'", "fast-paths: ptxas"),
        ("--verify-each -O3|-O3", "cat; echo", "with -O3, a second run changes"),
    ],
)
def test_corpus_check_catches_a_faulty_optimizer(when, misdeed, fault, tmp_path):
    stand_in = tmp_path / "ptxopt"
    choices = "|".join(f"'{flags}'" for flags in when.split("|"))
    stand_in.write_text(f'#!/bin/sh\ncase "$*" in {choices}) {misdeed};; *) cat;; esac\n')
    stand_in.chmod(0o755)
    module = tmp_path / "module.ptx"
    module.write_bytes(MODULE)
    args = argparse.Namespace(no_ptxas=False, property=None, check=False, passed_on=[])
    faults = Trial(args, tmp_path, module).run().faults
    assert [fault in each for each in faults] == ([True] if fault else [])


def test_kernels_that_got_worse_are_listed(tmp_path):
    before = {"better": Counter(registers=30, nc=0), "worse": Counter(registers=30, stack=8)}
    after = {"better": Counter(registers=20, nc=4), "worse": Counter(registers=20, stack=16)}
    score = Score(Subject("module", "source", tmp_path, False), before, after)
    assert list(regressions([score])) == ["module worse: stack 8 > 16"]


def test_changed_kernels_include_callers():
    before = kernels.ptx("func_byvalue_select", "nvcc").read_bytes()
    assert ptx_text.changed_kernels(before, before) == []
    after = before.replace(b"0d3FE0000000000000", b"0d3FF0000000000000")
    assert ptx_text.changed_kernels(before, after) == ["pair_energy"]


@pytest.mark.parametrize(("name", "filled"), [("param_small_copy", 1), ("local_weights_select", 0)])
def test_frames_filled_from_parameters_are_recognized(name, filled):
    (function,) = ptx_text.functions(kernels.ptx(name, "nvcc").read_bytes()).values()
    assert ptx_text.has_frame(function)
    assert ptx_text.fills_frame_from_parameters(function) == filled


@pytest.mark.parametrize("level", ["-O2", "-O3"])
@pytest.mark.parametrize("name", shapes.SHAPES)
def test_benchmark_shapes_are_valid_and_survive_the_passes(name, level, optimize, compare):
    original = shapes.SHAPES[name](20).encode()
    sass.assemble(original)
    optimized = optimize(original, "--verify-each", "--restrict", level)
    sass.assemble(optimized)
    comparison = compare(original, optimized, "--restrict")
    assert comparison.verdict == "agree", comparison.report
