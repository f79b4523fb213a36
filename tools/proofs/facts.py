"""Machine words as polynomials over the integers, under what is known on one path.

A word is any integer that is congruent to it. So sums and products are exact, whatever wraps, and a
proof about 64-bit products needs no circuit for them. Only an instruction that reads a word as a
number needs more: either the path shows that the polynomial is in range, or a multiple of the
word's size is taken off.
"""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from tools.proofs import bits
from tools.proofs.hints import Slack, hints_for
from tools.proofs.smt import EFFORT, GLANCE, Attempt, Term, constant_in, normal, solve, z3


@dataclass(frozen=True)
class Definition:
    """Some value meets it, whatever the others are. So to assume it excludes no launch."""

    laws: list[Term]
    slacks: list[Slack] = field(default_factory=list)


Define = Callable[[Term], Definition]


def _names_in(term: Term) -> set[str]:
    return set(re.findall(r"\?\w[\w.+#]*", term.sexpr()))


@dataclass
class Unknowns:
    """The name of each starts with `?`. One that is a function of others has a `#` and a number."""

    by_key: dict[str, Term] = field(default_factory=dict)
    definitions: dict[str, tuple[Term, list[Slack], set[str]]] = field(default_factory=dict)

    def named(self, name: str, define: Define, key: str = "") -> Term:
        """Equal keys give one unknown, in the input and in the output alike."""
        name = f"?{name}#{len(self.by_key)}" if key else f"?{name}"
        key = key or name
        if key not in self.by_key:
            self.by_key[key] = z3.Int(name)
            definition = define(self.by_key[key])
            laws = normal(z3.And(definition.laws))
            self.definitions[name] = laws, definition.slacks, _names_in(laws)
        return self.by_key[key]

    def inputs(self) -> dict[str, Term]:
        return {name[1:]: z3.Int(name) for name in self.definitions if "#" not in name}

    def behind(self, names: Set[str]) -> tuple[list[Term], list[Slack]]:
        """The definitions that these depend on."""
        needed, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                waiting += self.definitions[name][2]
        chosen = [each for name, each in self.definitions.items() if name in needed]
        return [laws for laws, _, _ in chosen], [s for _, slacks, _ in chosen for s in slacks]


@dataclass(frozen=True)
class Facts:
    unknowns: Unknowns = field(default_factory=Unknowns)
    assumed: tuple[Term, ...] = ()
    names: frozenset[str] = frozenset()
    """Of the unknowns in what is assumed."""
    answers: dict[str, bool] = field(default_factory=dict)

    def given(self, *more: Term) -> "Facts":
        both = normal(z3.And(*more))
        names = self.names | _names_in(both)
        known = {claim: True for claim, holds in self.answers.items() if holds}
        return replace(self, assumed=(*self.assumed, both), names=names, answers=known)

    def satisfied(self, attempts: Sequence[Attempt] = EFFORT) -> tuple[bool | None, Any]:
        laws, slacks = self.unknowns.behind(self.names)
        question, hinted = z3.And(*laws, *self.assumed), None
        for attempt in attempts:
            if attempt.has_hints and hinted is None:
                hinted = z3.And(question, *hints_for(question, slacks))
            answer = solve(hinted if attempt.has_hints else question, attempt)
            if answer[0] is not None:
                return answer
        return None, None

    def imply(self, claim: Term) -> bool:
        """At a glance. To miss one makes a proof harder, and never wrong."""
        claim = z3.simplify(claim)
        if z3.is_true(claim) or z3.is_false(claim):
            return bool(z3.is_true(claim))
        if (key := claim.sexpr()) not in self.answers:
            self.answers[key] = self.given(z3.Not(claim)).satisfied(GLANCE)[0] is False
        return self.answers[key]

    def _function(self, name: str, *of: Term, define: Define) -> Term:
        key = " ".join([name, *(normal(each).sexpr() for each in of)])
        return self.unknowns.named(name.split()[0], define, key)

    def word(self, name: str, low: int, high: Term) -> Term:
        def define(it: Term) -> Definition:
            return Definition([it >= low, it <= high], [Slack(it, it - low), Slack(it, high - it)])

        return self.unknowns.named(name, define)

    def loaded(self, address: Term, width: int, moment: str) -> Term:
        def define(it: Term) -> Definition:
            most = (1 << width) - 1
            return Definition([it >= 0, it <= most], [Slack(it, it), Slack(it, most - it)])

        return self._function(f"loaded {width} {moment}", address, define=define)

    def number(self, word: Term, width: int, is_signed: bool) -> Term:
        """What an instruction reads a word as."""
        size = 1 << width
        low = -size // 2 if is_signed else 0
        if (known := constant_in(word)) is not None:
            return z3.IntVal((known - low) % size + low)
        if self.imply(z3.And(word >= low, word < low + size)):
            return word
        if not is_signed:
            return self.divided(word, z3.IntVal(size))[1]
        unsigned = self.number(word, width, is_signed=False)
        return self.chosen(unsigned < -low, unsigned, unsigned - size)

    def divided(self, x: Term, d: Term) -> tuple[Term, Term]:
        """The quotient, rounded down, and the remainder. `d` is not negative. PTX does not say what
        dividing by 0 gives, so no proof does."""
        known, divisor = constant_in(x), constant_in(d)
        if known is not None and divisor:
            return z3.IntVal(known // divisor), z3.IntVal(known % divisor)

        def quotient(q: Term) -> Definition:
            rest = x - q * d
            # These follow from the bounds on the rest, but only by a search among integers.
            small = z3.Implies(x >= 0, z3.And(q >= 0, q <= x, (x < d) == (q <= 0)))
            laws = [z3.Implies(d > 0, z3.And(rest >= 0, rest < d, small))]
            return Definition(laws, [Slack(q * d, rest), Slack(q * d, d - 1 - rest), Slack(q, q)])

        def remainder(r: Term) -> Definition:
            rest = x - q * d
            slacks = (r, d - 1 - r, r - rest, rest - r)
            return Definition([r == rest], [Slack(r, amount) for amount in slacks])

        q = self._function("quotient", x, d, define=quotient)
        return q, self._function("remainder", x, d, define=remainder)

    def chosen(self, condition: Term, a: Term, b: Term) -> Term:
        if self.imply(condition):
            return a
        if self.imply(z3.Not(condition)):
            return b
        cases = z3.If(condition, a, b)
        return self._function("choice", cases, define=lambda it: Definition([it == cases]))

    def bitwise(self, name: str, width: int, a: Term, b: Term) -> Term:
        a, b = (self.number(each, width, is_signed=False) for each in (a, b))
        a, b = (b, a) if constant_in(a) is not None else (a, b)
        if (mask := constant_in(b)) is None:

            def define(it: Term) -> Definition:
                return Definition(bits.laws(name, width, a, b, it))

            return self._function(f"{name} {width}", a, b, define=define)
        common = self._masked(a, mask)
        return {"and": common, "or": a + b - common, "xor": a + b - 2 * common}[name]

    def _masked(self, number: Term, mask: int) -> Term:
        """Each run of ones in the mask keeps the difference of two remainders."""
        total, edges = z3.IntVal(0), mask ^ mask << 1
        for power in (1 << bit for bit in range(1, edges.bit_length()) if edges >> bit & 1):
            fits = self.imply(number < power)
            below = number if fits else self.divided(number, z3.IntVal(power))[1]
            total += -below if mask & power else below
        return total


class Hopes(Facts):
    """For guessing how a loop's registers advance: nothing wraps, and the solver is not asked."""

    def imply(self, claim: Term) -> bool:
        return bool(z3.is_true(z3.simplify(claim)))

    def number(self, word: Term, width: int, is_signed: bool) -> Term:
        return word if constant_in(word) is None else super().number(word, width, is_signed)
