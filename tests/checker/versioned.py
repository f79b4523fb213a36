"""Kernels with a test, a fast path and a fallback, written out so that faults can be planted."""

import re
from dataclasses import dataclass, replace

from tests.support.check_modules import HEADER

REGISTERS = ".reg .pred %p<8>; .reg .b32 %r<24>; .reg .b64 %a<24>;"


@dataclass(frozen=True)
class Versioned:
    """`test` sets t0 to take the fallback, with the registers t0-t3, u0-u7 and w0-w7. The fast
    path is `body` after the `rewrites`, and the fallback a renamed copy after the `slips`."""

    parameters: str
    body: str
    test: str
    rewrites: tuple[tuple[str, str], ...] = ()
    slips: tuple[tuple[str, str], ...] = ()
    declarations: str = ""

    def _module(self, code: str) -> bytes:
        parameters = [".param .u64 in", ".param .u64 out"]
        parameters += [f".param .{each.strip()}" for each in self.parameters.split(",")]
        head = f"{HEADER}{self.declarations}\n.visible .entry k({', '.join(parameters)})"
        return f"{head}\n{{\n{REGISTERS}\n{code}\n}}\n".replace("; ", ";\n").encode()

    def before(self) -> bytes:
        return self._module(f"{self.body}\nret;")

    def after(self, traps: bool = False) -> bytes:
        copy = f"{REGISTERS}\n{_rewritten(self.body, self.slips)}\nret;"
        copy = re.sub(r"%([pra])(?=[\d<])", r"%old_\1", copy).replace("$", "$old_")
        return self._module(
            f""".reg .pred t<4>; .reg .b32 u<8>; .reg .b64 w<8>;
            {self.test}
            @t0 bra FALLBACK;
            {_rewritten(self.body, self.rewrites)}
            ret;
            FALLBACK: {"trap;" if traps else copy}"""
        )

    def planted(self, old: str, new: str) -> "Versioned":
        """With a change to its test or its fast path."""
        if old in self.test:
            return replace(self, test=self.test.replace(old, new))
        return replace(self, rewrites=(*self.rewrites, (old, new)))


def _rewritten(code: str, rewrites: tuple[tuple[str, str], ...]) -> str:
    for old, new in rewrites:
        assert old in code, old
        code = code.replace(old, new)
    return code


# The pointers go to a0 and a1, the thread's index in the grid to r0, and the grid's size to r1.
START = """ld.param.u64 %a0, [in]; ld.param.u64 %a1, [out];
mov.u32 %r2, %ntid.x; mov.u32 %r3, %ctaid.x; mov.u32 %r4, %tid.x; mad.lo.s32 %r0, %r3, %r2, %r4;
mov.u32 %r5, %nctaid.x; mul.lo.s32 %r1, %r5, %r2;"""
GRID = "mov.u32 u0, %ntid.x; mov.u32 u1, %nctaid.x; mul.wide.u32 w0, u0, u1;"
# Stores r6 at the index.
STORE = "mul.wide.s32 %a2, %r0, 4; add.s64 %a3, %a1, %a2; st.global.u32 [%a3], %r6;"
UNSIGNED_INDEX = ("mul.wide.s32 %a2", "mul.wide.u32 %a2")


def grid_stride(code: str) -> str:
    return f"""{START} ld.param.u32 %r7, [n]; setp.ge.s32 %p0, %r0, %r7; @%p0 bra $END;
    $LOOP: {code} {STORE} add.s32 %r0, %r0, %r1; setp.lt.s32 %p1, %r0, %r7; @%p1 bra $LOOP;
    $END:"""


def reciprocal(dividend: str) -> str:
    """r6 = dividend / r8, for a dividend below 2^31, by Granlund and Montgomery's theorem 4.2."""
    return f"""sub.u32 %r10, %r8, 1; clz.b32 %r11, %r10; sub.u32 %r12, 63, %r11; mov.u64 %a10, 1;
    shl.b64 %a11, %a10, %r12; cvt.u64.u32 %a12, %r8; div.u64 %a13, %a11, %a12;
    add.u64 %a14, %a13, 1; cvt.u64.u32 %a15, {dividend}; mul.lo.u64 %a16, %a15, %a14;
    shr.u64 %a17, %a16, %r12; cvt.u32.u64 %r6, %a17;"""


LAST_INDEX = Versioned(
    "u32 n",
    f"{START} ld.param.u32 %r6, [n]; setp.ge.s32 %p0, %r0, %r6; @%p0 bra $END; {STORE} $END:",
    f"{GRID} setp.gt.u64 t0, w0, 2147483648;",
    (UNSIGNED_INDEX,),
)

STRIDE_TEST = f"""{GRID} ld.param.u32 u2, [n]; cvt.u64.u32 w1, u2; add.u64 w2, w1, w0;
setp.gt.u64 t0, w2, 2147483648;"""
STRIDE = Versioned("u32 n", grid_stride("mov.u32 %r6, %r0;"), STRIDE_TEST, (UNSIGNED_INDEX,))

POSITIVE_DIVISOR = "ld.param.u32 u3, [d]; setp.lt.or.s32 t0, u3, 1, t0;"
INDEX_QUOTIENT = Versioned(
    "u32 n, u32 d",
    grid_stride("ld.param.u32 %r8, [d]; div.s32 %r6, %r0, %r8;"),
    f"{STRIDE_TEST} {POSITIVE_DIVISOR}",
    (("div.s32 %r6, %r0, %r8;", reciprocal("%r0")),),
)

LOADED_QUOTIENT = Versioned(
    "u32 d",
    f"""{START} ld.global.u32 %r9, [%a0]; and.b32 %r13, %r9, 2147483647; ld.param.u32 %r8, [d];
    div.s32 %r6, %r13, %r8; {STORE}""",
    "ld.param.u32 u3, [d]; setp.lt.s32 t0, u3, 1;",
    (("div.s32 %r6, %r13, %r8;", reciprocal("%r13")),),
)

PRODUCT = Versioned(
    "u32 rows, u32 pitch",
    f"""{START} ld.param.u32 %r7, [rows]; ld.param.u32 %r8, [pitch]; mul.wide.u32 %a4, %r7, %r8;
    add.s64 %a5, %a0, %a4; ld.global.u8 %r6, [%a5]; {STORE}""",
    """ld.param.u32 u0, [rows]; ld.param.u32 u1, [pitch]; mul.wide.u32 w0, u0, u1;
    setp.gt.u64 t0, w0, 4294967295;""",
    (("mul.wide.u32 %a4, %r7, %r8;", "mul.lo.u32 %r9, %r7, %r8; cvt.u64.u32 %a4, %r9;"),),
)

SPECIALIZED = Versioned(
    "u32 width, u32 height",
    f"""{START} ld.param.u32 %r7, [width]; ld.param.u32 %r8, [height];
    mad.lo.u32 %r9, %r0, %r7, %r8; add.u32 %r6, %r9, %r2; {STORE}""",
    """ld.param.u32 u0, [width]; ld.param.u32 u1, [height]; xor.b32 u2, u0, 9600;
    sub.u32 u3, u1, 5611; or.b32 u4, u2, u3; setp.ne.u32 t1, u4, 0; mov.u32 u5, %ntid.x;
    setp.ne.u32 t2, u5, 96; or.pred t0, t1, t2;""",
    (("%r0, %r7, %r8", "%r0, 9600, 5611"), ("%r9, %r2;", "%r9, 96;")),
)

NULL = Versioned(
    "u64 bias",
    f"""{START} ld.param.u64 %a4, [bias]; mov.u32 %r6, %r0; setp.eq.u64 %p0, %a4, 0;
    @%p0 bra $PLAIN; ld.global.u32 %r6, [%a4]; $PLAIN: {STORE}""",
    "ld.param.u64 w0, [bias]; setp.ne.u64 t0, w0, 0;",
    (("@%p0 bra $PLAIN; ld.global.u32 %r6, [%a4];", ""),),
)

# As nvcc divides 64-bit numbers, with a divisor in constant memory.
WIDE_ARM = """or.b64 %a6, %a4, %a5; and.b64 %a7, %a6, -4294967296; setp.eq.s64 %p2, %a7, 0;
@%p2 bra $NARROW; div.u64 %a8, %a4, %a5; shr.u64 %a9, %a8, 1; cvt.u32.u64 %r6, %a9;
bra.uni $DONE;"""
WIDE = Versioned(
    "u64 total",
    f"""{START} ld.param.u64 %a4, [total]; ld.const.u64 %a5, [sizes+8]; {WIDE_ARM}
    $NARROW: cvt.u32.u64 %r7, %a4; cvt.u32.u64 %r8, %a5; div.u32 %r9, %r7, %r8;
    shr.u32 %r6, %r9, 1; $DONE: {STORE}""",
    """ld.param.u64 w0, [total]; ld.const.u64 w1, [sizes+8]; setp.gt.u64 t1, w0, 4294967295;
    setp.ge.u64 t2, w1, 4294967296; or.pred t0, t1, t2;""",
    ((WIDE_ARM, ""),),
    declarations=".const .align 8 .u64 sizes[2];",
)

# The loop is short only where its start is near its end.
ROWS = Versioned(
    "u64 first, u64 end",
    f"""{START} ld.param.u64 %a4, [first]; ld.param.u64 %a5, [end]; mov.u32 %r6, 0;
    setp.ge.s64 %p0, %a4, %a5; @%p0 bra $END;
    $LOOP: mov.u64 %a6, %a4; add.s64 %a7, %a0, %a6; ld.global.u8 %r7, [%a7]; add.u32 %r6, %r6, %r7;
    add.s64 %a4, %a4, 1; setp.lt.s64 %p1, %a4, %a5; @%p1 bra $LOOP; $END: {STORE}""",
    """ld.param.u64 w0, [first]; ld.param.u64 w1, [end]; setp.lt.s64 t1, w0, 0;
    setp.gt.s64 t2, w1, 2147483648; or.pred t0, t1, t2;""",
    (("mov.u64 %a6, %a4;", "cvt.s64.s32 %a6, %a4;"),),
)
