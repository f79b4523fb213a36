"""Branches, loops and scopes."""

from collections.abc import Iterator
from contextlib import contextmanager

from tools.generator import values
from tools.generator.body import SUM, TYPES, Body


def _arm(body: Body) -> None:
    with body.region():
        body.emit(f"xor.b32 {SUM}, {SUM}, {body.below(1 << 16)}")
        body.statements(2)


def _jump(body: Body, label: str) -> None:
    body.emit(f"{body.pick(('bra', 'bra.uni'))} {label}")


def branch(body: Body) -> None:
    if body.chance(0.6):
        values.comparison(body)
    then, otherwise, end = body.label(), body.label(), body.label()
    if body.chance(0.5):
        body.emit(f"@{body.condition()} bra {then}")
        _jump(body, otherwise)
    else:
        body.emit(f"@{body.condition()} bra {otherwise}")
    body.place(then)
    body.exits.append(end)
    _arm(body)
    if body.chance(0.7):
        _jump(body, end)
    body.place(otherwise)
    if body.chance(0.5):
        _arm(body)
    body.exits.pop()
    body.place(end)


def tangle(body: Body) -> None:
    """Blocks that only go forward, some of them empty or lone jumps, laid out in any order."""
    labels = [body.label() for _ in range(3 + body.below(5))]
    order = list(range(len(labels) - 1))
    if body.chance(0.4):
        body.random.shuffle(order)
    _jump(body, labels[0])
    for index, following in zip(order, [*order[1:], len(labels) - 1], strict=True):
        later = labels[index + 1 :]
        body.place(labels[index])
        if body.chance(0.4):
            _arm(body)
        if body.chance(0.4):
            body.emit(f"@{body.condition()} bra {body.pick(later)}")
        if following < index or body.chance(0.6):
            _jump(body, body.pick(later))
    body.place(labels[-1])


def switch(body: Body) -> None:
    table, end = body.label(), body.label()
    cases = [body.label() for _ in range(2 + body.below(2))]
    index = values.bounded(body, len(cases))
    body.place(table)
    body.emit(f".branchtargets {', '.join(cases)}")
    body.emit(f"{body.guard(0.3)}brx.idx {index}, {table}")
    for label in cases:
        body.place(label)
        if body.chance(0.6):
            _arm(body)
        if body.chance(0.7):
            _jump(body, end)
    body.place(end)


def leave(body: Body) -> None:
    """A `break`, a `continue` or an early return."""
    if body.chance(0.3):
        body.emit(body.sum_store)
        body.emit(f"@{body.condition()} {body.pick(('ret', 'ret', 'exit'))}")
    elif body.exits and body.depth:
        body.emit(f"@{body.condition()} bra {body.pick(body.exits)}")


@contextmanager
def counted_loop(body: Body, trips: int | str) -> Iterator[str]:
    """Runs what is emitted inside `trips` times, at least once. Yields the count so far."""
    head, end = body.label(), body.label()
    count = body.compute("r", "mov.u32", 0)
    left = body.compute("r", "mov.u32", trips)
    body.fixed.add(count)
    sign = body.pick("su")
    goes_on, stops, *compared = body.pick(
        (
            ("lt", "ge", count, trips),
            ("ne", "eq", count, trips),
            ("gt", "le", trips, count),
            ("ne", "eq", left, 0),
            ("ge", "lt", left, 1),
        )
    )

    def branch_if(test: str, label: str) -> None:
        predicate = body.compute("p", f"setp.{test}.{sign}32", *compared)
        body.emit(f"@{predicate} bra {label}")

    shape = body.pick(("bottom", "bottom", "over jump", "top"))
    body.place(head)
    if body.chance(0.1):
        body.emit('.pragma "nounroll"')
    if shape == "top":
        branch_if(stops, end)
    yield count
    body.emit(f"add.s32 {count}, {count}, 1")
    body.emit(f"add.s32 {left}, {left}, -1")
    if shape == "bottom":
        branch_if(goes_on, head)
        return
    if shape == "over jump":
        branch_if(stops, end)
    _jump(body, head)
    body.place(end)


@contextmanager
def short_loop(body: Body) -> Iterator[str]:
    """Up to four trips, or none, with a `break` and a `continue` on offer."""
    next_trip, end = body.label(), body.label()
    trips: int | str = 1 + body.below(4)
    if body.chance(0.7):
        trips = values.bounded(body, 5)
        body.emit(f"@{body.compute('p', 'setp.eq.u32', trips, 0)} bra {end}")
    with counted_loop(body, trips) as count, body.region():
        body.values["r"].append(count)
        body.exits += [next_trip, end]
        yield count
        del body.exits[-2:]
        body.place(next_trip)
    body.place(end)


@contextmanager
def stepping_loop(body: Body) -> Iterator[str]:
    """Any start, step and test that end soon. Yields the counter, which may be negative."""
    head, trips = body.label(), 1 + body.below(4)
    start = body.pick((0, 1, 2, -2, 5, 0x7FFFFFF0))
    step = body.pick((1, 1, 2, 3, -1, -2))
    end = start + trips * step
    counter = body.compute("r", "mov.u32", start)
    body.fixed.add(counter)
    test, limit = body.pick((("ne", end), ("lt", end), ("le", end - 1)))
    if step < 0:
        test, limit = body.pick((("ne", end), ("gt", end), ("ge", end + 1)))
    bound = str(limit)
    if test != "ne" and body.chance(0.5):
        bound = body.compute("r", "add.s32", values.bounded(body, 3), limit)
    sign = body.pick("su") if min(start, end) >= 0 else "s"
    body.place(head)
    yield counter
    body.emit(f"add.s32 {counter}, {counter}, {step}")
    body.emit(f"@{body.compute('p', f'setp.{test}.{sign}32', counter, bound)} bra {head}")


def loop(body: Body) -> None:
    if body.chance(0.7):
        with short_loop(body):
            body.statements(3)
        return
    with stepping_loop(body) as counter, body.region():
        body.values["r"].append(counter)
        body.statements(3)
    body.values["r"].append(counter)


def two_entry_loop(body: Body) -> None:
    first, second = body.label(), body.label()
    count = body.compute("r", "mov.u32", 0)
    body.emit(f"@{body.condition()} bra {second}")
    for label in (first, second):
        body.place(label)
        _arm(body)
    body.emit(f"add.s32 {count}, {count}, 1")
    body.emit(f"@{body.compute('p', 'setp.lt.u32', count, 2)} bra {first}")


def _hide_register(body: Body) -> None:
    kind = body.pick(("r", "r", "p", "rd"))
    hidden = body.value(kind)
    saved = body.compute(kind, f"mov.{TYPES[kind]}", body.value(kind))
    body.emit(f".reg .{TYPES[kind]} {hidden}")
    body.emit(f"not.{TYPES[kind]} {hidden}, {saved}")


def _hide_name(body: Body) -> None:
    """A parameter, a variable or a pointer goes out of reach; copies of it do not."""
    names = [pointer.base for pointer in body.sources + body.pointers]
    hidden = body.pick(names)
    others = [pointer for pointer in body.pointers if pointer.base != hidden]
    sources = [pointer for pointer in body.sources if pointer.base != hidden]
    if others and sources and hidden != "%SP" and hidden != "%SPL":
        body.pointers, body.sources = others, sources
        body.emit(f".reg .b64 {hidden}")
        body.emit(f"mov.b64 {hidden}, 0")


def _hide_label(body: Body) -> None:
    """A jump to a jump whose own target has the name of a label in here."""
    outer, relay, end = body.label(), body.label(), body.label()
    body.lines.append("\t{")
    body.emit(f"@{body.condition()} bra {relay}")
    body.emit(f"@{body.condition()} bra {outer}")
    _arm(body)
    body.place(outer)
    _arm(body)
    body.lines.append("\t}")
    _jump(body, end)
    body.place(relay)
    _jump(body, outer)
    _arm(body)
    body.place(outer)
    _arm(body)
    body.place(end)


def scope(body: Body) -> None:
    """The block's results outlive it, in registers of the function."""
    if body.chance(0.2):
        _hide_label(body)
        return
    body.lines.append("\t{")
    exits, body.exits = body.exits, []
    with body.region():
        body.pick((_hide_register, _hide_register, _hide_name))(body)
        body.statements(3)
        kept = {kind: body.values[kind][-1] for kind in ("r", "p")}
    body.lines.append("\t}")
    body.exits = exits
    for kind, register in kept.items():
        body.values[kind].append(register)
