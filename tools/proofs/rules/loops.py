"""The bounds of counters, and advance-pointers. Each is proved for any number of trips."""

from collections.abc import Iterator

from tools.proofs.rule import Rule

SIGN = "shr.s32 %sign, %k, 31; and.b32 %fix, %sign, %c; add.s32 %x, %k, %fix; keep %x;"
WIDE_SIGN = "shr.s64 %SIGN, %K, 63; and.b64 %FIX, %SIGN, %C; add.s64 %X, %K, %FIX; keep %X;"
STRIDED = "mul.lo.s64 %X, %K, %A; add.s64 %AT, %OUT, %X; st.global.b32 [%AT], %t;"


def _loop(start: str, test: str, step: str, work: str, *, tests_at_top: bool = False) -> str:
    """The counter is %k up to %n, or %K up to %N if the test has 64 bits."""
    bits, k, n = (64, "%K", "%N") if test.endswith("64") else (32, "%k", "%n")
    first = f"mov.b{bits} {k}, {start};"
    leave, advance = f"setp.{test} %p, {k}, {n}; @!%p bra $done;", f"add.s{bits} {k}, {k}, {step};"
    if tests_at_top:
        return f"{first} $loop: {leave} {work} {advance} bra.uni $loop; $done:"
    again = f"setp.{test} %pagain, {k}, {n}; @%pagain bra $loop;"
    return f"{first} {leave} $loop: {work} {advance} {again} $done:"


def _rules() -> Iterator[Rule]:
    for name, start, step in (
        ("counted", "%a", "1"),
        ("stepped", "%t", "%a"),
        ("grid", "%i", "%grid"),
    ):
        yield Rule(f"{name}-loop", _loop(start, "lt.s32", step, SIGN), "shr")
        body = _loop(start, "lt.u32", step, SIGN)
        yield Rule(f"{name}-loop-unsigned", body, "shr")
        body = _loop(start, "le.s32", step, SIGN)
        yield Rule(f"{name}-loop-inclusive", body, "shr")
        body = _loop(start, "lt.s32", step, SIGN, tests_at_top=True)
        yield Rule(f"{name}-loop-tested-first", body, "shr")
    for test in ("lt.s64", "lt.u64"):
        body = _loop("%I", test, "%GRID", WIDE_SIGN)
        yield Rule(f"wide-loop-{test}", body, "shr")
    companion = SIGN.replace("%k", "%j") + "add.s32 %j, %j, %b;"
    body = "mov.u32 %j, %t;" + _loop("0", "lt.s32", "1", companion)
    yield Rule("companion", body, "shr")
    down = (
        f"mov.u32 %j, %t; mov.u32 %k, %n; setp.lt.s32 %p, %k, 1; @%p bra $done; $loop: {companion}"
    )
    down += "add.s32 %k, %k, -1; setp.ne.s32 %pagain, %k, 0; @%pagain bra $loop; $done:"
    yield Rule("companion-of-a-falling-counter", down, "shr")
    backwards = """shl.b64 %Y, %K, 2; sub.s64 %Z, %C, %Y; mad.lo.s64 %AT, %Z, %A, %OUT;
        st.global.b32 [%AT], %t;"""
    yield Rule("advance-backwards", _loop("0", "ne.s64", "%B", backwards), "mul|mad")
    squared = STRIDED.replace("%K, %A", "%K, %K")
    yield Rule("advance-by-a-square", _loop("0", "ne.s64", "%B", squared))
    yield Rule("advance-pointer", _loop("%B", "lt.s64", "1", STRIDED), "mul|mad")
    body = _loop("%t", "lt.s32", "%a", "cvt.s64.s32 %WIDE, %k;" + STRIDED.replace("%K", "%WIDE"))
    yield Rule("advance-by-narrow-counter", body)


RULES = list(_rules())
