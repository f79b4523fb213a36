"""What the executor computes for calls, variables and the instructions that join threads."""

import struct

import pytest

from tests.support.check_modules import module

THREADS = 64
SHARED = ".shared .align 16 .b32 s[64];"
RECURSIVE = """
.func (.reg .b32 total) sum(.reg .b32 m) {
.reg .pred q; .reg .b32 rest; .local .b32 saved;
mov.b32 total, 0; setp.eq.u32 q, m, 0; @q ret;
st.local.b32 [saved], m; sub.u32 m, m, 1; call (rest), sum, (m);
ld.local.b32 m, [saved]; add.u32 total, rest, m;
}"""
TABLE = """
.func (.param .b32 y) twice(.param .b32 x) {
.reg .b32 t; ld.param.b32 t, [x]; add.u32 t, t, t; st.param.b32 [y], t; }
.func (.param .b32 y) seven(.param .b32 x) { st.param.b32 [y], 7; }
.global .u64 table[2] = {twice, seven};"""

# Each leaves its answer in r0: the code, what it declares, and the answer of thread i.
CASES = {
    "shfl.down": (
        "shfl.sync.down.b32 r0|p0, i, 3, 31, -1; @!p0 mov.u32 r0, 99;",
        "",
        lambda i: i + 3 if i % 32 < 29 else 99,
    ),
    "shfl.up in eights": (
        "shfl.sync.up.b32 r0, i, 2, 0x1800, -1;",
        "",
        lambda i: i - 2 if i % 8 >= 2 else i,
    ),
    "shfl.bfly": ("shfl.sync.bfly.b32 r0, i, 5, 31, -1;", "", lambda i: i ^ 5),
    "shfl.idx": ("shfl.sync.idx.b32 r0, i, 1, 0x101f, -1;", "", lambda i: i // 16 * 16 + 1),
    "ballot": (
        "setp.lt.u32 p0, i, 36; vote.sync.ballot.b32 r0, !p0, -1;",
        "",
        lambda i: 0xFFFFFFF0 * (i >= 32),
    ),
    "all": (
        "setp.lt.u32 p0, i, 36; vote.sync.all.pred p1, p0, -1; selp.u32 r0, 1, 2, p1;",
        "",
        lambda i: 1 + i // 32,
    ),
    "match": (
        "shr.u32 r1, i, 2; match.any.sync.b32 r0, r1, -1;",
        "",
        lambda i: 15 << i % 32 // 4 * 4,
    ),
    "redux of half warps": (
        "and.b32 r1, i, 16; shl.b32 r1, 0xffff, r1; redux.sync.add.u32 r0, i, r1;",
        "",
        lambda i: sum(range(i // 16 * 16, i // 16 * 16 + 16)),
    ),
    "activemask": (
        "and.b32 r0, i, 1; setp.eq.u32 p0, r0, 0; @p0 activemask.b32 r0;",
        "",
        lambda i: 1 if i % 2 else 0x55555555,
    ),
    "lanemask": ("mov.u32 r0, %lanemask_gt;", "", lambda i: -2 << i % 32 & 0xFFFFFFFF),
    "bar.red": ("setp.lt.u32 p0, i, 41; bar.red.popc.u32 r0, 0, p0;", "", lambda _: 41),
    "barrier": (
        "st.shared.u32 s[i], i; bar.sync 0; xor.b32 r1, i, 63; ld.shared.u32 r0, s[r1];",
        SHARED,
        lambda i: 63 - i,
    ),
    "arrive": (
        """setp.lt.u32 p0, i, 32; mov.u32 r0, 0; @!p0 st.shared.u32 s[i], i;
        @!p0 bar.arrive 1, 64; @p0 bar.sync 1, 64; @p0 ld.shared.u32 r0, s[i+32];""",
        SHARED,
        lambda i: i + 32 if i < 32 else 0,
    ),
    "atomics": (
        """st.shared.u32 [s], 0; bar.sync 0; red.shared.add.u32 [s], i; bar.sync 0;
        atom.shared.cas.b32 r1, [s], 2016, 5; bar.sync 0; ld.shared.u32 r0, [s];""",
        SHARED,
        lambda _: 5,
    ),
    "a spin on a later thread": (
        """setp.eq.u32 p0, i, 63; @p0 st.shared.u32 [s], 0; bar.sync 0;
        @p0 st.volatile.shared.u32 [s], 9;
        L: ld.volatile.shared.u32 r0, [s]; setp.eq.u32 p0, r0, 0; @p0 bra L;""",
        SHARED,
        lambda _: 9,
    ),
    "cp.async": (
        """mov.u32 r1, s; mad.lo.u32 r1, i, 4, r1; mad.wide.u32 a0, i, 4, in;
        cp.async.ca.shared.global [r1], [a0], 4; cp.async.wait_all; ld.shared.u32 r0, [r1];""",
        SHARED,
        lambda i: 100 + i,
    ),
    "recursion": ("call (r0), sum, (i);", RECURSIVE, lambda i: i * (i + 1) // 2),
    "indirect call": (
        """and.b32 r1, i, 1; ld.global.u64 a0, table[r1];
        { .param .b32 x, y; st.param.b32 [x], i;
        P: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (y), a0, (x), P; ld.param.b32 r0, [y]; }""",
        TABLE,
        lambda i: 7 if i % 2 else 2 * i,
    ),
    "branch table": (
        """T: .branchtargets A, B; and.b32 r1, i, 1; mov.u32 r0, 1; brx.idx r1, T;
        A: add.u32 r0, r0, 10; B: add.u32 r0, r0, 100;""",
        "",
        lambda i: 101 if i % 2 else 111,
    ),
    "initializer": (
        "rem.u32 r1, i, 6; ld.const.s16 r0, m[r1]; abs.s32 r0, r0;",
        ".const .s16 m[2][3] = {{1, -2}, {4, 5, 6}};",
        lambda i: [1, 2, 0, 4, 5, 6][i % 6],
    ),
    "vector register": (
        "{ .reg .v2 .u32 v; ld.global.v2.u32 v, [in+8]; add.u32 r0, v.y, i; }",
        "",
        lambda i: 103 + i,
    ),
    "alloca": (
        "alloca.u64 a0, 8; cvta.local.u64 a1, a0; st.u32 [a1+4], i; ld.local.u32 r0, [a0+4];",
        "",
        lambda i: i,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_answers(name, compare, tmp_path):
    code, declarations, answer = CASES[name]
    ptx = module(f"{code}\nmad.wide.u32 a3, i, 4, out; st.global.u32 [a3], r0;", declarations)
    (tmp_path / "k.launch").write_text(
        f"version 1\nkernel k\nblock {THREADS}\nbuffer in u32[{THREADS}] ramp 100 1\n"
        f"buffer out u32[{THREADS}] 12345\narg ptr in\narg ptr out\narg u32 0\n"
    )
    comparison = compare(ptx, ptx, f"--launch={tmp_path / 'k.launch'}", "--dump")
    assert comparison.verdict == "agree", comparison.records
    written = "".join(text for _, text in sorted(comparison.trials[0]["written"]))
    assert struct.unpack(f"<{THREADS}I", bytes.fromhex(written)) == (*map(answer, range(THREADS)),)
