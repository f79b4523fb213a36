"""narrow-indices, and fold-addresses by test."""

from collections.abc import Iterator

from tools.proofs.rule import Rule

STORED = "add.s64 %AT, %OUT, %X; st.global.b32 [%AT], %t;"
# Loaded, so that no test can say more of them.
BOUNDED = """ld.global.u64 %U, [%OUT+64]; min.u64 %U, %U, {};
    ld.global.u64 %V, [%OUT+72]; min.u64 %V, %V, {};"""
TOP = 2**32 - 1
# An operation, and the most that %U and %V can be for it to fit.
OPERATIONS = {
    "add.s64": ("%X, %U, %V", 2**31, 2**31 - 1),
    "sub.s64": ("%X, 4294967295, %U", TOP, 0),
    "mul.lo.s64": ("%X, %U, %V", 2**16 + 1, 2**16 - 1),
    "mad.lo.s64": ("%X, %U, %V, %U", 2**16 + 1, 2**16 - 2),
    "shl.b64": ("%X, %U, 3", 2**29 - 1, 0),
    "shr.s64": ("%X, %U, 3", TOP, 0),
    "and.b64": ("%X, %U, -8", TOP, 0),
    "or.b64": ("%X, %U, 5", TOP, 0),
    "xor.b64": ("%X, %U, 5", TOP, 0),
    "min.s64": ("%X, %U, %V", TOP, TOP),
    "max.s64": ("%X, %U, %V", TOP, TOP),
    "selp.b64": ("%X, %U, %V, %p", TOP, TOP),
}
NEIGHBOURS = """add.s32 %j, {0}, {1}; mul.wide.{2}32 %X, {0}, 4; add.s64 %AT, %OUT, %X;
    mul.wide.{2}32 %Y, %j, 4; add.s64 %NEXT, %OUT, %Y;
    st.global.b32 [%AT], %t; st.global.b32 [%NEXT], %t;"""


def _operations() -> Iterator[Rule]:
    for mnemonic, (operands, u, v) in OPERATIONS.items():
        body = f"setp.eq.u32 %p, %t, 1; {mnemonic} {operands}; keep %X;"
        yield Rule(f"narrow-{mnemonic}", BOUNDED.format(u, v) + body, mnemonic)
        yield Rule(f"too-wide-{mnemonic}", BOUNDED.format(u + 1, v) + body)
    signed = "ld.global.u32 %u, [%OUT+80]; cvt.s64.s32 %U, %u;"
    for test in ("lt.s64", "le.u64", "eq.b64"):
        body = f"setp.{test} %p, %U, %V; keep %p;"
        yield Rule(f"narrow-setp.{test}", BOUNDED.format(TOP, TOP) + body, "setp.*64")
        yield Rule(f"too-wide-setp.{test}", BOUNDED.format(TOP + 1, TOP) + body)
        body = signed + body
        yield Rule(f"narrow-signed-setp.{test}", BOUNDED.format(0, 2**31 - 1) + body, "setp.*64")
        yield Rule(f"too-wide-signed-setp.{test}", BOUNDED.format(0, 2**31) + body)


def _products() -> Iterator[Rule]:
    yield Rule("mul.wide", f"mul.lo.s64 %X, %I, %A; {STORED}", "mul.lo.s64")
    yield Rule("mad.wide", f"mad.lo.s64 %X, %I, %A, %B; {STORED}", "mad.lo.s64")
    for sign in "su":
        loaded = f"ld.global.u32 %u, [%OUT+64]; cvt.{sign}64.{sign}32 %U, %u;"
        yield Rule(f"mul.wide.{sign}32", f"{loaded} mul.lo.s64 %X, %U, %A; {STORED}", "mul.lo.s64")
    for count, gone in ((2, "shl"), (30, "shl"), (31, ""), (32, "")):
        body = f"{BOUNDED.format(TOP, 0)} shl.b64 %X, %U, {count}; {STORED}"
        yield Rule(f"mul.wide-for-shl-{count}", body, gone)
    body = "ld.global.u32 %u, [%OUT+64]; cvt.s64.s32 %U, %u; cvt.u64.u32 %V, %u;"
    yield Rule("mul.wide-of-mixed-signs", f"{body} mul.lo.s64 %X, %U, %V; {STORED}")


RULES = [
    *_operations(),
    *_products(),
    Rule("next-neighbour", NEIGHBOURS.format("%i", 1, "u"), r"\[%NEXT\]"),
    Rule("next-signed-neighbour", NEIGHBOURS.format("%a", 3, "s"), r"\[%NEXT\]"),
    Rule("previous-neighbour", NEIGHBOURS.format("%i", -1, "u")),
]
