"""Loops whose start, bound and step come from the launch, so that their counters may wrap."""

from dataclasses import dataclass

from tools.generator import indices, sizes
from tools.generator.body import BITS, Body
from tools.generator.sizes import index, integer, scalar, size, some_kind, some_sign

INVERSE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "ne": "eq"}
SWAPPED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "ne": "ne", "eq": "eq"}


@dataclass(frozen=True)
class Course:
    start: object
    test: str
    """The loop goes on while `counter TEST bound`."""
    bound: object
    step: object
    advance: str = "add"


def _course(body: Body, kind: str) -> Course:
    bound, way = size(body, kind), body.random.random()
    if way < 0.35:
        test = body.pick(("lt", "lt", "lt", "le"))
        return Course(sizes.thread_index(body, kind), test, bound, sizes.grid_size(body, kind))
    if way < 0.5:
        start = body.pick((bound, integer(body, kind, "add", bound, -1), index(body, kind)))
        test, end = body.pick((("gt", 0), ("ne", 0), ("ge", 0), ("gt", scalar(body, kind))))
        advance, step = body.pick((("add", -1), ("add", -2), ("sub", size(body, kind))))
        return Course(start, test, end, step, advance)
    near = integer(body, kind, "add", bound, -3)
    first = body.pick((0, 0, scalar(body, kind), index(body, kind), near))
    stride = size(body, kind) if body.chance(0.3) else body.pick((1, 1, 1, 2, 3))
    return Course(first, body.pick(("lt", "lt", "lt", "le", "ne")), bound, stride)


def _companion(body: Body) -> tuple[str, str]:
    """A second counter, which no test bounds, and the statement that advances it."""
    kind = some_kind(body)
    start = index(body, kind) if body.chance(0.5) else 0
    register = integer(body, kind, "mov", start)
    step = size(body, kind) if body.chance(0.6) else body.pick((1, -1, 4))
    body.indices.append((kind, register))
    return register, f"add.s{BITS[kind]} {register}, {register}, {step}"


def _work(body: Body) -> None:
    steps = (indices.divide, indices.strided, indices.negative_index, indices.neighbours)
    body.pick((indices.divide, indices.strided, *steps))(body)
    if body.chance(0.7):
        body.statements(2)


def loop(body: Body) -> None:
    kind, sign = some_kind(body), some_sign(body)
    course, head, next_trip, end = _course(body, kind), body.label(), body.label(), body.label()
    counter = integer(body, kind, "mov", course.start)
    advance = f"{course.advance}.s{BITS[kind]} {counter}, {counter}, {course.step}"
    counters = {counter: body.guard(0.04) + advance}
    counters.update([_companion(body)] if body.chance(0.3) else [])
    # Without a second way out, a counter that wraps seldom stops.
    fuel = body.compute("r", "mov.u32", body.pick((3, 5))) if body.chance(0.45) else None
    body.fixed.update(counters)

    def branch_if(test: str, label: str, compared: str = counter) -> None:
        operands = (compared, course.bound)
        if isinstance(course.bound, str) and body.chance(0.3):
            test, operands = SWAPPED[test], (course.bound, compared)
        body.emit(f"@{body.compute('p', f'setp.{test}.{sign}{BITS[kind]}', *operands)} bra {label}")

    shape = body.pick(("top", "guarded", "guarded", "guarded", "bottom", "over jump", "late"))
    if shape in ("guarded", "over jump"):
        branch_if(INVERSE[course.test], end)
    body.place(head)
    if shape == "top":
        branch_if(INVERSE[course.test], end)
    with body.region():
        body.indices.append((kind, counter))
        if isinstance(course.bound, str):
            body.checks.append((kind, sign, counter, course.bound))
        body.exits += [next_trip, end]
        _work(body)
        del body.exits[-2:]
    body.place(next_trip)
    if fuel:
        body.emit(f"add.s32 {fuel}, {fuel}, -1")
        body.emit(f"@{body.compute('p', 'setp.eq.s32', fuel, 0)} bra {end}")
    # A late test reads the counter as it was before the step.
    compared = integer(body, kind, "mov", counter) if shape == "late" else counter
    for statement in counters.values():
        body.emit(statement)
    if shape in ("guarded", "bottom", "late"):
        branch_if(course.test, head, compared)
    else:
        if shape == "over jump":
            branch_if(INVERSE[course.test], end)
        body.emit(f"bra.uni {head}")
    body.place(end)
    if body.chance(0.4):
        body.indices.append((kind, counter))


def _tick(body: Body, kind: str, left: str) -> tuple[str, str]:
    """The count less one unless it is 0, and the predicate for that; or a near miss."""
    test, edge = body.pick((("gt", 0), ("gt", 0), ("ne", 0), ("ge", 1)))
    if body.chance(0.06):
        test, edge = body.pick((("ge", 0), ("gt", -1), ("ne", 1), ("eq", 0)))
    falls = body.compute("p", f"setp.{test}.s{BITS[kind]}", left, edge)
    amount = -2 if body.chance(0.03) else -1
    choice = f"!{falls}" if body.chance(0.03) else falls
    return integer(body, kind, "add", left, integer(body, kind, "selp", amount, 0, choice)), falls


def python_range(body: Body) -> None:
    """As Numba has it: the index gains its step only while a count falls."""
    kind, head = some_kind(body), body.label()
    step = size(body, kind) if body.chance(0.4) else body.pick((1, 1, 4, -1))
    count = body.pick((size(body, kind), index(body, kind), body.below(6)))
    first = body.pick((0, 1, index(body, kind), scalar(body, kind)))
    left, counter = (integer(body, kind, "mov", start) for start in (count, first))
    fuel = body.compute("r", "mov.u32", body.pick((2, 4)))
    body.fixed.update((left, counter, fuel))
    body.place(head)
    with body.region():
        rest, at = left, counter
        for _ in range(body.pick((1, 2, 4))):
            rest, falls = _tick(body, kind, rest)
            for _ in range(2 if body.chance(0.06) else 1):
                gain = (0, step) if body.chance(0.04) else (step, 0)
                at = integer(body, kind, "add", at, integer(body, kind, "selp", *gain, falls))
            body.indices.append((kind, body.pick((at, at, at, rest))))
            body.pick((indices.negative_index, indices.divide, indices.strided))(body)
        body.emit(f"mov.b{BITS[kind]} {left}, {rest}")
        body.emit(f"mov.b{BITS[kind]} {counter}, {at}")
    body.emit(f"add.s32 {fuel}, {fuel}, -1")
    body.emit(f"@{body.compute('p', 'setp.ne.s32', fuel, 0)} bra {head}")
    body.indices.append((kind, counter))
