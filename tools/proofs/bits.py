"""What the proofs know of `and`, `or` and `xor` of two unknown words.

These are not polynomials, so each result is a new unknown that obeys the laws below. The laws are
themselves proved, on bit-vectors.
"""

import operator
from collections.abc import Callable

from tools.proofs.smt import Attempt, Term, solve, z3

OPERATORS: dict[str, Callable[[Term, Term], Term]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


def laws(name: str, bits: int, a: Term, b: Term, result: Term) -> list[Term]:
    """All three are unsigned numbers of so many bits."""
    ones, sign = (1 << bits) - 1, 1 << bits - 1
    found = [result >= 0, result <= ones]
    for x, y in (a, b), (b, a):
        if name == "and":
            found += [result <= x, z3.Implies(x == ones, result == y)]
        else:
            found.append(z3.Implies(x == 0, result == y))
        if name == "or":
            found.append(result >= x)
    if name == "or":
        limits = [2**31, 2**32] if bits == 64 else []
        found += [z3.Implies(z3.And(a < limit, b < limit), result < limit) for limit in limits]
    if name == "xor":
        found.append((result == 0) == (a == b))
    signs = {"and": z3.And, "or": z3.Or, "xor": z3.Xor}[name](a >= sign, b >= sign)
    return [*found, (result >= sign) == signs]


def laws_hold(name: str, bits: int) -> bool:
    # With one more bit, Z3's signed comparisons read the words as unsigned.
    a, b = (z3.ZeroExt(1, z3.BitVec(letter, bits)) for letter in "ab")
    stated = laws(name, bits, a, b, OPERATORS[name](a, b))
    return all(solve(z3.Not(law), Attempt(1_000_000))[0] is False for law in stated)
