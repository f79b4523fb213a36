"""Products of inequalities, which a solver for linear arithmetic cannot find by itself.

Each hint says only that two numbers that are not negative have such a product. So the choice of
hints decides whether a proof is found, and never whether it is right.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import prod

from tools.proofs.smt import Term, normal, parts_of, z3

DEPTH, MOST_HINTS, MOST_RIVALS = 3, 200, 6
Monomial = tuple[str, ...]


@dataclass(frozen=True)
class Slack:
    """By how much an unknown's definition bounds a multiple of it."""

    bounded: Term
    amount: Term


def _factors(term: Term) -> Monomial:
    factors = term.children() if z3.is_mul(term) else [term]
    return tuple(sorted(str(each.decl().name()) for each in factors if not z3.is_int_value(each)))


def _monomials(terms: Sequence[Term]) -> list[Monomial]:
    products = (each for each in parts_of(terms) if z3.is_mul(each))
    plain = (each for each in products if all(map(z3.is_const, each.children())))
    return sorted({factors for each in plain if len(factors := _factors(each)) > 1})


def _times(amount: Term, rest: Term) -> Term:
    return z3.Implies(z3.And(amount >= 0, rest >= 0), normal(amount * rest) >= 0)


def _of_rival_quotients(question: Term) -> list[Term]:
    """Two quotients that multiply one divisor are equal, or a whole number apart."""
    pairs = [
        pair for each in _monomials([question]) if len(each) == 2 for pair in permutations(each)
    ]
    multiples = [(z3.Int(q), d) for q, d in pairs if q.startswith("?quotient")]
    return [
        _times(a - b - gap, z3.Int(d))
        for ((a, d), (b, other)), gap in product(permutations(multiples, 2), (-1, 0, 1, 2))
        if d == other
    ]


def _cases(question: Term) -> list[Term]:
    """Tautologies, on which the solver can split instead of searching among integers."""
    names = {str(each) for each in parts_of([question]) if z3.is_const(each)}
    numbers = sorted(int(n.partition("#")[2]) for n in names if n.startswith("?quotient"))
    latest = [z3.Int(f"?quotient#{number}") for number in numbers[-MOST_RIVALS:]]
    return [z3.Or(a - b <= -1, a == b, a - b >= 1) for a, b in combinations(latest, 2)]


def hints_for(question: Term, slacks: Sequence[Slack]) -> list[Term]:
    leads = [(Counter(_factors(normal(each.bounded))), each.amount) for each in slacks]
    hints = _of_rival_quotients(question) or _cases(question)
    seen: set[Monomial] = set()
    latest = [question]
    for _ in range(DEPTH):
        found, latest = [each for each in _monomials(latest) if each not in seen], []
        seen.update(found)
        for monomial in map(Counter, found):
            for lead, amount in leads:
                if lead < monomial and len(hints) + len(latest) < MOST_HINTS:
                    rest = prod(map(z3.Int, (monomial - lead).elements()))
                    latest.append(_times(amount, rest))
        hints += latest
    return hints
