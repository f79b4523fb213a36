"""narrow-division, fold-divisors and use-reciprocals."""

from collections.abc import Iterator
from itertools import product

from tools.proofs.rule import O2, Rule

# The branch that compilers put round a 64-bit division.
TESTED = """or.b64 %BOTH, %I, %A; and.b64 %HIGH, %BOTH, -4294967296; setp.eq.s64 %p, %HIGH, 0;
    @%p bra $narrow; {op}.s64 %Q, %I, %A; bra.uni $done;
    $narrow: cvt.u32.u64 %d, %A; cvt.u32.u64 %x, %I; {op}.u32 %q, %x, %d; cvt.u64.u32 %Q, %q;
    $done: keep %Q;"""
# Each trip divides a word that nothing is known of.
IN_LOOP = """mov.u32 %k, 0; $loop: mul.wide.u32 %AT, %k, 4; add.s64 %AT, %OUT, %AT;
    ld.global.u32 %x, [%AT+64]; {} add.s32 %k, %k, 1; setp.lt.u32 %p, %k, %n; @%p bra $loop;"""
ANY_DIVISION = r"(div|rem)\."


def _rules() -> Iterator[Rule]:
    for op in ("div", "rem"):
        yield Rule(f"{op}-unsigned", f"{op}.s32 %q, %i, %a; keep %q;", f"{op}.s32")
        yield Rule(f"{op}-of-parameters", f"{op}.s32 %q, %b, %a; keep %q;")
        yield Rule(f"{op}-by-constant-word", f"{op}.s32 %q, %i, %w; keep %q;", f"{op}.s32")
        yield Rule(f"{op}-proved", f"{op}.s32 %q, %block, %threads; keep %q;", f"{op}.s32", O2)
        yield Rule(f"{op}-unproved", f"{op}.s32 %q, %i, %threads; keep %q;", flags=O2)
        for typed in (f"{op}.s64", f"{op}.u64"):
            yield Rule(f"{typed}-narrowed", f"{typed} %Q, %I, %A; keep %Q;", f"{op}..64")
        for most, gone in ((2**32 - 1, f"{op}.u64"), (2**32, "")):
            body = f"ld.global.u64 %X, [%OUT+64]; min.u64 %X, %X, {most}; {op}.u64 %Q, %X, %A;"
            yield Rule(f"{op}-up-to-{most}", f"{body} keep %Q;", gone)
        yield Rule(f"{op}-behind-a-branch", TESTED.format(op=op), f"{op}.s64|bra .narrow")
        body = IN_LOOP.format(f"{op}.u32 %q, %x, %a; keep %q;")
        yield Rule(f"{op}-by-reciprocal", body, ANY_DIVISION)
    both = "div.u32 %q, %x, %a; rem.u32 %r, %x, %a; keep %q; keep %r;"
    yield Rule("both-by-reciprocal", IN_LOOP.format(both), ANY_DIVISION)
    body = "div.u32 %q, %i, %a; rem.u32 %r, %i, %a; keep %q; keep %r;"
    yield Rule("rem-from-quotient", body, "rem")
    yield Rule("rem-of-another-dividend", body.replace("%r, %i", "%r, %t"))
    body = "div.s32 %q, %x, %a; rem.u32 %r, %x, %a; keep %q; keep %r;"
    yield Rule("rem-of-another-sign", "ld.global.u32 %x, [%OUT+64];" + body)


def _by_constants() -> Iterator[Rule]:
    """Each divisor takes another of the methods, or lies at an end of the range."""
    for (bits, x, q), sign, op in product(
        ((32, "%x", "%q"), (64, "%X", "%Q")), "su", ("div", "rem")
    ):
        most = 2 ** (bits - 1) - 1
        for divisor in (1, 2, 3, 7, 96, most) if op == "div" else (7, 8):
            body = f"ld.global.b{bits} {x}, [%OUT+64]; {op}.{sign}{bits} {q}, {x}, {divisor};"
            yield Rule(f"{op}.{sign}{bits}-by-{divisor}", f"{body} keep {q};", ANY_DIVISION, O2)
    # The short method for 7 is right below 3435973841, and is chosen up to 3435973836.
    for most in (2**31 - 1, 3435973836, 3435973841):
        body = f"ld.global.b32 %x, [%OUT+64]; min.u32 %x, %x, {most}; div.u32 %q, %x, 7; keep %q;"
        yield Rule(f"div-by-7-up-to-{most}", body, ANY_DIVISION, O2)


RULES = [*_rules(), *_by_constants()]
