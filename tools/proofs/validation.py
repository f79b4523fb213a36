"""Proves that where a kernel's test passes, its fast path makes the stores of the original.

A loop is proved by induction on its trips. Each register that advances by a fixed step is guessed
to be `start + trip * step`, and so are bounds on it. One trip must keep all of that.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tools.proofs.code import TUNED, Code, UnprovedError
from tools.proofs.facts import Definition, Facts, Hopes
from tools.proofs.hints import Slack
from tools.proofs.paths import Thread, paths
from tools.proofs.smt import Term, constant_in, normal, start_afresh, z3

ORDINARY = {"ntid.x": 4, "nctaid.x": 3}
"""With small sizes, this launch must pass a test. One that none passes would prove anything."""


def _require(facts: Facts, claim: Term, failure: str) -> None:
    can_fail, model = facts.given(z3.Not(claim)).satisfied()
    if can_fail is None:
        raise UnprovedError(f"the solver cannot rule out that {failure}")
    if can_fail:
        values = {name: model[it] for name, it in facts.unknowns.inputs().items()}
        inputs = sorted(f"{name} = {value}" for name, value in values.items() if value is not None)
        raise UnprovedError(f"{failure} where {', '.join(inputs)}" if inputs else failure)


def _require_same(facts: Facts, a: Term, b: Term, width: int, failure: str) -> Facts:
    """Returns the facts with this one added, which may help with the next."""
    difference = normal(a - b)
    if constant_in(difference) == 0:
        return facts
    if not facts.imply(difference == 0):
        difference = facts.number(difference, width, is_signed=True)
        _require(facts, difference == 0, failure)
    return facts.given(difference == 0)


def _require_alike(facts: Facts, before: Thread, after: Thread) -> None:
    shapes = [[(a.space, a.width) for a in thread.stores] for thread in (before, after)]
    if shapes[0] != shapes[1] or (before.at is None) != (after.at is None):
        _require(facts, z3.BoolVal(False), "the two take different ways")
        return
    for number, (a, b) in enumerate(zip(before.stores, after.stores, strict=True), 1):
        failure = f"store {number} has another"
        facts = _require_same(facts, a.address, b.address, 64, f"{failure} address")
        facts = _require_same(facts, a.value, b.value, a.width, f"{failure} value")


def _arrivals(
    codes: tuple[Code, Code], facts: Facts, threads: tuple[Thread, ...]
) -> Iterator[tuple[Facts, tuple[Thread, ...]]]:
    """Compares the two as far as the loop's head or the end. Yields the ways to the head."""
    for outer, after in paths(codes[1], facts, threads[1], codes[1].loop_head()):
        for inner, before in paths(codes[0], outer, threads[0], codes[0].loop_head()):
            _require_alike(inner, before, after)
            if before.at is not None and after.at is not None:
                yield inner, (before, after)


def _is_fixed(a: Term, b: Term) -> bool:
    return bool(a.eq(b)) if z3.is_bool(a) else constant_in(a - b) == 0


@dataclass(frozen=True)
class _Course:
    """A guess at a thread's registers on any trip. Those that it has no guess for are unset."""

    start: Thread
    steps: dict[str, Term]

    @staticmethod
    def guessed(code: Code, facts: Facts, start: Thread) -> "_Course":
        trips = [start]
        for _ in range(2):
            ways = paths(code, Hopes(facts.unknowns), replace(trips[-1]), code.loop_head())
            trips.append(next((way for _, way in ways if way.at is not None), trips[-1]))
        steps: dict[str, Term] = {}
        for name, value in start.registers.items():
            second, third = (trip.registers[name] for trip in trips[1:])
            if _is_fixed(value, second):
                steps[name] = None
            elif not z3.is_bool(value) and _is_fixed(second - value, third - second):
                steps[name] = normal(second - value)
        return _Course(start, steps)

    def at(self, trip: Term) -> Thread:
        first = self.start.registers
        registers = {
            name: first[name] if step is None else first[name] + trip * step
            for name, step in self.steps.items()
        }
        return Thread(self.start.at, registers, stage="loop")


def _candidates(code: Code, course: _Course, thread: Thread) -> list[Term]:
    """For the invariant: that a counter fits, and stays below a rule's `%n` or `%N`."""
    claims = []
    for name in (name for name, step in course.steps.items() if step is not None):
        counter = thread.registers[name]
        claims += [counter >= 0, counter >= 1, counter < 2**31]
        for bound in (thread.registers[n] for n in ("%n", "%N") if n in thread.registers):
            claims += [counter < bound, counter <= bound, counter % 2 ** code.width(name) < bound]
    return claims


def _invariant(code: Code, facts: Facts, course: _Course, trip: Term) -> list[Term]:
    """The most candidates that hold at first, and that together keep each other true."""
    trips = (z3.IntVal(0), trip, trip + 1)
    claims = zip(*(_candidates(code, course, course.at(each)) for each in trips), strict=True)
    kept = [(now, then) for first, now, then in claims if facts.imply(first)]
    while True:
        ways = paths(
            code, facts.given(*(now for now, _ in kept)), course.at(trip), code.loop_head()
        )
        rounds = [reached for reached, thread in ways if thread.at is not None]
        left = [pair for pair in kept if all(reached.imply(pair[1]) for reached in rounds)]
        if len(left) == len(kept):
            return [now for now, _ in kept]
        kept = left


def _prove_loop(codes: tuple[Code, Code], facts: Facts, starts: tuple[Thread, ...]) -> None:
    courses = [_Course.guessed(code, facts, at) for code, at in zip(codes, starts, strict=True)]
    trip = facts.unknowns.named("trip", lambda it: Definition([it >= 0], [Slack(it, it)]))
    facts = facts.given(*_invariant(codes[0], facts, courses[0], trip))
    now, then = (tuple(course.at(each) for course in courses) for each in (trip, trip + 1))
    for reached, threads in _arrivals(codes, facts, now):
        for code, thread, expected in zip(codes, threads, then, strict=True):
            for name, value in expected.registers.items():
                failure = f"{name} leaves its course"
                if z3.is_bool(value):
                    _require(reached, thread.registers[name] == value, failure)
                else:
                    _require_same(reached, thread.registers[name], value, code.width(name), failure)


def _is_ordinary(facts: Facts, given: Mapping[str, int]) -> bool:
    fixed = {**ORDINARY, **given}
    launch = [
        it == fixed[name] if name in fixed else z3.And(it >= 2, it <= 100)
        for name, it in facts.unknowns.inputs().items()
        if name in fixed or "." not in name
    ]
    return bool(facts.given(*launch).satisfied()[0])


def prove(before: Code, after: Code, given: Mapping[str, int]) -> None:
    """`given` has the values that an ordinary launch must have, by parameter."""
    start_afresh()
    passed = [Facts()]
    if after.labels.get(TUNED):
        # Both then start afresh, so that the test is known of all that they compute.
        passed = [facts for facts, _ in paths(after, Facts(), Thread(), after.labels[TUNED])]
        if not any(_is_ordinary(facts, given) for facts in passed):
            raise UnprovedError("no ordinary launch passes the test")
    for facts in passed:
        for reached, threads in _arrivals((before, after), facts, (Thread(), Thread())):
            _prove_loop((before, after), reached, threads)
