"""The range of a remainder whose quotient comes from a product."""

from collections.abc import Iterator
from itertools import product

from tools.proofs.rule import O2, Rule

QUOTIENTS = {
    "high": "mul.hi.u32 %q, %x, {multiplier}; shr.u32 %q, %q, {extra};",
    "wide": "mul.wide.u32 %Q, %x, {multiplier}; shr.u64 %Q, %Q, {shift}; cvt.u32.u64 %q, %Q;",
}
REMAINDERS = {
    "mad": "mad.lo.s32 %r, %q, -{divisor}, %x;",
    "sub": "mul.lo.s32 %m, %q, {divisor}; sub.s32 %r, %x, %m;",
}
# A divisor, a multiplier, a shift, and the first dividend whose quotient is wrong.
EDGES = ((3, 0x55555556, 32, 0x80000000), (5, 0x66666667, 33, 0xAAAAAAAE))
EXACT = 0xCCCCCCCD
"""With a shift of 34, it divides every word by 5."""


def _body(steps: str, divisor: int, multiplier: int, shift: int, most: int = 2**32 - 1) -> str:
    """Only the first comparison is decided."""
    steps = steps.format(divisor=divisor, multiplier=multiplier, shift=shift, extra=shift - 32)
    return f"""min.u32 %x, %a, {most}; {steps} setp.lt.u32 %pall, %r, {divisor};
        selp.b32 %all, 5, 9, %pall; keep %all; setp.lt.u32 %psome, %r, {divisor - 1};
        selp.b32 %some, 5, 9, %psome; keep %some;"""


def _rules() -> Iterator[Rule]:
    gone = "setp.*%pall"
    for (way, quotient), (form, remainder) in product(QUOTIENTS.items(), REMAINDERS.items()):
        name, steps = f"remainder-{way}-{form}", quotient + remainder
        yield Rule(name, _body(steps, 5, EXACT, 34), gone, O2)
        yield Rule(f"{name}-multiplier-too-small", _body(steps, 5, EXACT - 1, 34), "", O2)
        yield Rule(f"{name}-of-another-divisor", _body(steps, 4, EXACT, 34), "", O2)
        other = quotient.replace("%x", "%b") + remainder
        yield Rule(f"{name}-of-another-value", _body(other, 5, EXACT, 34), "", O2)
        for divisor, multiplier, shift, wrong in EDGES:
            most = (2**shift - 1) // (multiplier * divisor - 2**shift)
            for bound, left in ((most, gone), (wrong, "")):
                body = _body(steps, divisor, multiplier, shift, bound)
                yield Rule(f"{name}-by-{divisor}-up-to-{bound}", body, left, O2)


RULES = list(_rules())
