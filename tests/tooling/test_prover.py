"""The prover accepts rewrites that are right, and refuses each that is off by one."""

from itertools import product

import pytest

from tools.proofs import bits
from tools.proofs.code import Code, UnprovedError
from tools.proofs.facts import Facts
from tools.proofs.paths import Thread, paths
from tools.proofs.rule import PARAMETERS, Rule, kernel
from tools.proofs.smt import z3

TAIL = "@%pfails bra $ptxopt_fallback; $ptxopt_tuned:"
INDEX_FITS = """setp.gt.u64 %pwraps, %GRID, {most};
    sub.s32 %less, %a, 1; setp.ge.u32 %pdivisor, %less, {divisors};
    or.pred %pfails, %pwraps, %pdivisor;"""
RECIPROCAL = """setp.eq.u32 %pfails, %a, 0; {tail}
    div.u32 %m, {numerator}, %a; mul.hi.u32 %q, %b, %m; mul.lo.s32 %x, %q, %a; sub.s32 %r, %b, %x;
    setp.{test}.u32 %p, %r, %a; add.s32 %more, %q, 1; selp.b32 %q, %more, %q, %p;
    sub.s32 %y, %r, %a; min.u32 %r, %r, %y; keep %q; keep %r;"""
WALK = """setp.ge.s32 %p, %i, %n; @%p bra $done;
    $loop: cvt.s64.s32 %X, %i; mad.lo.s64 %AT, %X, %A, %OUT; st.global.b32 [%AT], %i;
    add.s32 %i, %i, %grid; setp.lt.s32 %p, %i, %n; @%p bra $loop; $done:"""
ADVANCE = """cvt.u64.u32 %LAST, %n; add.s64 %LAST, %LAST, %GRID; setp.gt.u64 %pfails, %LAST, {most};
    {tail} setp.ge.s32 %p, %i, %n; @%p bra $done;
    mad.lo.s64 %AT, %I, %A, %OUT; mul.lo.s64 %STEP, %GRID, {stride};
    $loop: st.global.b32 [%AT], %i; add.s64 %AT, %AT, %STEP;
    add.s32 %i, %i, %grid; setp.lt.s32 %p, %i, %n; @%p bra $loop; $done:"""

SIGNED = Rule("signed", "div.s32 %q, %i, %a; keep %q;", gone="div.s32")
UNSIGNED = Rule("unsigned", "div.u32 %q, %b, %a; rem.u32 %r, %b, %a; keep %q; keep %r;")
LOOP = Rule("loop", WALK)


def unsigned(most=2**31, divisors=2**31 - 1):
    return INDEX_FITS.format(most=most, divisors=divisors) + TAIL + "div.u32 %q, %i, %a; keep %q;"


def reciprocal(numerator=2**32 - 1, test="ge"):
    return RECIPROCAL.format(tail=TAIL, numerator=numerator, test=test)


def advancing(most=2**31, stride="%A"):
    return ADVANCE.format(tail=TAIL, most=most, stride=stride)


@pytest.mark.parametrize(
    ("rule", "output"), [(SIGNED, unsigned()), (UNSIGNED, reciprocal()), (LOOP, advancing())]
)
def test_a_right_rewrite_is_proved(rule, output):
    rule.check(kernel(output))


@pytest.mark.parametrize(
    ("rule", "output", "reason"),
    [
        (SIGNED, unsigned(most=2**31 + 1), "another value"),
        (SIGNED, unsigned(divisors=2**32 - 1), "another value"),
        (SIGNED, unsigned(most=1), "no ordinary launch"),
        (SIGNED, SIGNED.body, "did not fire"),
        (SIGNED, "", "different ways"),
        (SIGNED, "popc.b32 %q, %i; keep %q;", "does not know 'popc"),
        (UNSIGNED, reciprocal(test="gt"), "another value"),
        (UNSIGNED, reciprocal(numerator=2**32 - 2), "another value"),
        (LOOP, advancing(most=2**31 + 1), "another address"),
        (LOOP, advancing(stride="%B"), "another address"),
    ],
    ids=range(10),
)
def test_a_wrong_one_is_refused(rule, output, reason):
    with pytest.raises(UnprovedError, match=reason):
        rule.check(kernel(output))


@pytest.mark.parametrize(("name", "width"), list(product(bits.OPERATORS, (16, 32, 64))))
def test_the_laws_of_bits_hold(name, width):
    assert bits.laws_hold(name, width)


def instructions(width):
    """Each that the prover knows, with `a` and `b` of this width."""
    a, b, x = ("%a", "%b", "%x") if width == 32 else ("%A", "%B", "%X")
    for typed in (f"s{width}", f"u{width}"):
        for name in ("add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"):
            yield f"{name}.{typed} {x}, {a}, {b}; keep {x};"
        for test in ("lt", "ge", "eq"):
            yield f"setp.{test}.{typed} %p, {a}, {b}; selp.b32 %x, 5, 9, %p; keep %x;"
        for count in (0, 3, width - 1, width):
            yield f"shr.{typed} {x}, {a}, {count}; keep {x};"
            yield f"shl.b{width} {x}, {a}, {count}; keep {x};"
        yield f"mad.hi.{typed} {x}, {a}, {b}, {a}; keep {x};"
        if width == 32:
            yield f"mad.wide.{typed} %X, %a, -3, %A; keep %X; cvt.u64.{typed} %X, %a; keep %X;"
    for name, other in product(bits.OPERATORS, (b, "-8", "0x0ff0")):
        yield f"{name}.b{width} {x}, {a}, {other}; keep {x};"
    for name in ("neg.s", "abs.s", "not.b"):
        yield f"{name}{width} {x}, {a}; keep {x};"
    yield "cvt.u32.u64 %x, %A; keep %x;"


@pytest.mark.parametrize("width", [32, 64])
def test_the_prover_admits_what_the_executor_computes(compare, tmp_path, width):
    """So it can prove nothing that the executor would refute, on these values."""
    ptx, half = kernel("".join(instructions(width))), 1 << width - 1
    pairs = list(product((0, 7, half - 1, half, 2 * half - 7), (1, 3, half, 2 * half - 3)))
    launches = [{**dict.fromkeys("aA", a), **dict.fromkeys("bB", b)} for a, b in pairs]
    lines = ["version 1"]
    for given in launches:
        sized = [f"u{size} {given.get(name, 0) % 2**size}" for name, size in PARAMETERS.items()]
        lines += ["kernel rule", "buffer out u64[99] 0"]
        lines += [f"arg {each}" for each in (*sized[:-1], "ptr out")]
    (tmp_path / "k.launch").write_text("\n".join(lines))
    trials = compare(ptx.encode(), ptx.encode(), "--dump", f"--launch={tmp_path}/k.launch").trials
    ((facts, thread),) = paths(Code.of(ptx), Facts(), Thread(), None)
    for given, trial in zip(launches, trials, strict=True):
        written = {
            address + n: byte
            for address, text in trial["written"]
            for n, byte in enumerate(bytes.fromhex(text))
        }
        inputs = [
            z3.Int(f"?{name}") == given[name] % 2 ** PARAMETERS[name]
            for name in "aA"[width == 64 :]
        ]
        inputs.append(z3.Int("?b" if width == 32 else "?B") == given["b"])
        for number, access in enumerate(thread.stores):
            first = min(written) + 8 * number
            stored = bytes(written[first + n] for n in range(access.width // 8))
            is_right = access.value % 2**access.width == int.from_bytes(stored, "little")
            assert facts.given(*inputs, is_right).satisfied()[0], (given, number)
