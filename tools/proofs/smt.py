"""The solver, and the one question that it is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import z3  # type: ignore[import-untyped]

__all__ = ["Term", "z3"]
Term = Any
"""An integer or a truth value. Z3 has no type annotations."""


@dataclass(frozen=True)
class Attempt:
    steps: int
    """Z3's own, and not seconds, so that a busy machine gives the same answers."""
    has_hints: bool = False
    is_linear: bool = False
    """Each product is then an unknown of its own."""
    seed: int = 0


GLANCE = (Attempt(10_000), Attempt(100_000, True, True), Attempt(50_000, True))
# On products, many short searches do better than a long one.
EFFORT = (*GLANCE, *(Attempt(300_000, seed % 2 == 1, seed=seed) for seed in range(1, 9)))


def start_afresh() -> None:
    """Z3 orders terms by their age, so earlier proofs would steer the search in later ones."""
    z3.z3._main_ctx = None


def normal(term: Term) -> Term:
    """Equal polynomials become one term."""
    return z3.simplify(term, som=True, sort_sums=True)


def constant_in(term: Term) -> int | None:
    simple = normal(term)
    return int(simple.as_long()) if z3.is_int_value(simple) else None


def parts_of(terms: Sequence[Term]) -> Iterator[Term]:
    seen, waiting = set(), list(terms)
    while waiting:
        term = waiting.pop()
        if term.get_id() not in seen:
            seen.add(term.get_id())
            yield term
            waiting += term.children()


def solve(question: Term, attempt: Attempt) -> tuple[bool | None, Any]:
    """Whether it can hold, or None if that is not found out; and then a model."""
    solver = z3.SimpleSolver()
    solver.set("rlimit", attempt.steps, "random_seed", attempt.seed)
    solver.set("arith.nl", not attempt.is_linear)
    solver.add(question)
    answer = solver.check()
    if answer == z3.unsat:
        return False, None
    return (True, solver.model()) if answer == z3.sat and not attempt.is_linear else (None, None)
