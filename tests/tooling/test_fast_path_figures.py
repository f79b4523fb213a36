"""How the tools count the cases of reports/, and kernels that have a fallback."""

from collections import Counter

import pytest

from ptxopt.report import fast_paths
from tests.support.adoption import HEADER
from tools import kernels, report_cases
from tools.process import DevError
from tools.scoreboard import gains, trade
from tools.scoreboard.measure import Score, Subject

EVERY_KIND = f"""{HEADER}
.const .u32 table[64];
.visible .entry k(.param .u64 a, .param .u64 b)
{{
    .local .align 4 .b8 frame[40];
    .reg .pred %p;
    .reg .b32 %r<8>;
    .reg .b64 %rd<8>;
    ld.param.u64 %rd1, [a];
    ld.param.u64 %rd2, [b];
    mov.u32 %r0, %tid.x;
    mul.wide.u32 %rd3, %r0, 4;
    mov.u64 %rd4, table;
    add.u64 %rd4, %rd4, %rd3;
    ld.const.u32 %r1, [%rd4];
    ld.global.nc.u32 %r2, [%rd1];
    ld.global.u64 %rd5, [%rd1+8];
    mov.u64 %rd6, frame;
    add.u64 %rd7, %rd6, %rd3;
    st.local.u32 [%rd7], %r1;
    ld.local.u32 %r3, [%rd6+4];
    st.u16 [%rd5], %r3;
LOOP:
    .pragma "nounroll";
    st.global.u32 [%rd2], %r2;
    ld.global.u8 %r2, [%rd1+32];
    st.global.u32 [%rd2+64], %r2;
    add.u64 %rd2, %rd2, 4;
    setp.ne.u32 %p, %r2, 0;
    @%p bra LOOP;
    ret;
}}
""".encode()


def test_each_figure_counts_its_own_kind():
    figures = report_cases.figures_of(EVERY_KIND, EVERY_KIND)
    assert 6 <= figures.pop("loop") < figures.pop("size") < 50
    assert figures == {
        **{"growth": 1, "loop_stores": 2, "stack": 40, "local": 2, "generic": 1, "calls": 0},
        **{"loads": 3, "stores": 2, "plain": 2, "narrow": 2, "waits": 2, "banked": 1},
    }


def test_size_takes_in_the_slow_paths():
    ptx = kernels.ptx("reports/index_divide_wide", "nvcc").read_bytes()
    figures = report_cases.figures_of(EVERY_KIND, ptx)
    assert (figures["size"], figures["loop"], figures["calls"]) == (310, 144, 3)
    assert figures["growth"] > 6


@pytest.mark.parametrize("want", ["luck<=1", "size<1", "size<="])
def test_a_want_that_cannot_be_read_is_refused(want, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "FOLDER", tmp_path)
    (tmp_path / "k.cu").write_text(f"// want: loop<=1 {want}\n")
    with pytest.raises(DevError, match=f"wants '{want}'"):
        report_cases.wants_of("k")


def test_code_is_that_of_the_fast_path_and_resources_are_those_of_both():
    real = {"k": Counter(instructions=150, whole=150, loads=8, registers=40, spills=4)}
    alone = {"k": Counter(instructions=60, whole=60, loop=9, registers=20)}
    expected = Counter(instructions=60, whole=150, loop=9, registers=40, spills=4)
    assert fast_paths.combined(real, alone) == {"k": expected}


def test_the_trade_counts_gains_and_losses(tmp_path):
    old = Counter(instructions=100, whole=100, loop=20, registers=32)
    after = {
        "same": old,
        "gains": Counter(instructions=80, whole=200, loop=20, registers=40),
        "shorter_loop": Counter(instructions=125, whole=230, loop=19, registers=32, spills=8),
        "in_vain": Counter(instructions=103, whole=210, loop=20, registers=32),
        "hardly_longer": Counter(instructions=102, whole=102, loop=20, registers=32, stack=8),
    }
    subject = Subject("module", "source", tmp_path, False)
    names = tuple(after)
    score = Score(subject, dict.fromkeys(after, old), after, "sm_90", names, names[1:4], (200, 260))
    header, (row, _) = trade.table([score, score])
    assert dict(zip(header, row, strict=True)) == {
        **{"source": "source", "kernels": "5", "with a test": "3", "shorter": "1"},
        **{"by a tenth": "1", "longer in vain": "1", "mean": "1.010", "instructions": "500 → 510"},
        **{"whole": "1.68", "cubin": "1.30"},
        **{"gain spills": "1", "lose warps": "1", "put back": "3"},
    }


def test_a_tenth_is_gained_in_instructions_accesses_or_waits(tmp_path):
    old = {"instructions": 100, "loads": 7, "stores": 3, "waits": 2, "registers": 32}
    changes = {
        "hardly": {"instructions": 91},
        "shorter": {"instructions": 90},
        "fewer_stores": {"instructions": 120, "stores": 2},
        "both": {"loads": 5, "waits": 1},
        "at_the_price_of_warps": {"waits": 1, "registers": 64},
    }
    before = {name: Counter(old) for name in changes} | {"no_accesses": Counter(instructions=9)}
    after = before | {name: Counter(old | change) for name, change in changes.items()}
    score = Score(Subject("module", "source", tmp_path, False), before, after, "sm_90", (*before,))
    header, (row, _) = gains.table([score])
    assert dict(zip(header, row, strict=True)) == {
        **{"source": "source", "kernels": "6", "in instructions": "1", "in accesses": "2"},
        **{"in waits": "2", "in any": "4", "share": "66.7%", "guarded": "50.0%"},
    }
