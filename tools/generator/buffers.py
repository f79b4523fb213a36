"""Loops and rows over whole buffers, whose bytes a test can bound, and which may be widened."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tools.generator.body import Body, Pointer
from tools.generator.sizes import grid_size, integer, scalar, size, special, thread_index

Walk = Callable[[str], Pointer]
"""From a loop's counter to the element of that trip."""
Course = tuple[object, str, object, object]
"""A counter's start, the test under which it goes on, its bound and its step."""


def _source(body: Body) -> Pointer:
    others = [buffer for buffer in body.pointers if not buffer.writable]
    return body.pick(others if body.chance(0.9) else body.pointers)


def _target(body: Body) -> Pointer:
    return body.pick([buffer for buffer in body.pointers if buffer.writable])


def _element(body: Body, buffer: Pointer, index: object, width: int = 0) -> Pointer:
    sign, width = body.program.index_sign, width or buffer.align
    if isinstance(index, int):
        return replace(buffer, offset=buffer.offset + index * width)
    if body.chance(0.5):
        address = body.compute("rd", f"mad.wide.{sign}32", index, width, buffer.base)
    else:
        offset = body.compute("rd", f"mul.wide.{sign}32", index, width)
        address = integer(body, "rd", "add", buffer.base, offset)
    return replace(buffer, base=address)


def _next(element: Pointer, count: int) -> Pointer:
    return replace(element, offset=element.offset + count * element.align)


def _load(body: Body, at: Pointer, guard: str = "") -> str:
    """A word, whatever the element's width."""
    kind = "rd" if at.align == 8 else "r"
    value = integer(body, kind, "mov", 7) if guard else body.fresh(kind)
    sign = body.pick("uus") if at.align < 4 else "u"
    body.emit(f"{guard}ld{at.suffix}.{sign}{8 * at.align} {value}, {at.at()}")
    return body.compute("r", "cvt.u32.u64", value) if kind == "rd" else value


def _store(body: Body, at: Pointer, word: str, guard: str = "") -> None:
    value = body.compute("rd", "cvt.s64.s32", word) if at.align == 8 else word
    body.emit(f"{guard}st{at.suffix}.u{8 * at.align} {at.at()}, {value}")


def _mixed(body: Body, left: str, right: object) -> str:
    return integer(body, "r", "mad.lo", left, 3, right)


def _loaded_number(body: Body) -> str:
    word = _load(body, _element(body, _source(body), body.pick((0, 1, thread_index(body, "r")))))
    return word if body.chance(0.5) else integer(body, "r", "and", word, 7)


def _number(body: Body) -> str:
    """A bound or a start."""
    way = body.random.random()
    return _loaded_number(body) if way < 0.12 else (size if way < 0.25 else scalar)(body, "r")


def _start(body: Body) -> object:
    match body.below(10):
        case 0 | 1 | 2:
            return body.pick((0, 0, 0, 1, -1))
        case 3 | 4:
            return integer(body, "r", "mul.lo", thread_index(body, "r"), scalar(body, "r"))
        case 5:
            return _number(body)
        case 6 | 7 if body.indices:
            return integer(body, "r", "mul.lo", body.indices[-1][1], scalar(body, "r"))
    return thread_index(body, "r")


def _stride(body: Body) -> object:
    match body.below(10):
        case 0 | 1 | 2 | 3:
            return scalar(body, "r")
        case 4:
            return integer(body, "r", "neg", scalar(body, "r"))
    return body.pick((1, 1, 1, 1, -1, -1, 2, -3))


def _walk(body: Body, buffer: Pointer, advances: list[str], stride: object = None) -> Walk:
    """By a 32-bit index, by a 64-bit one, or by a pointer that moves."""
    start, way = _start(body), body.below(3)
    stride = _stride(body) if stride is None else stride
    if way == 0:
        return lambda k: _element(body, buffer, integer(body, "r", "mad.lo", k, stride, start))
    first = _element(body, buffer, start)
    if way == 1:

        def wide(counter: str) -> Pointer:
            index = body.compute("rd", "mul.wide.s32", counter, stride)
            return replace(
                first, base=integer(body, "rd", "mad.lo", index, first.align, first.base)
            )

        return wide
    moving = replace(first, base=integer(body, "rd", "mov", first.base))
    if isinstance(stride, int):
        step: object = stride * buffer.align
    else:
        step = body.compute("rd", "mul.wide.s32", stride, buffer.align)
    advances.append(f"add.s64 {moving.base}, {moving.base}, {step}")
    return lambda _: moving


def _course(body: Body) -> Course:
    bound = _number(body)
    match body.below(12):
        case 0 | 1:
            return thread_index(body, "r"), "lt", bound, grid_size(body, "r")
        case 2:
            return bound, "gt", 0, -1
        case 3:
            return integer(body, "r", "add", bound, -1), "ge", 0, body.pick((-1, -2))
        case 4:
            return _number(body), body.pick(("lt", "le")), bound, body.pick((1, 2, 3))
        case 5:
            return 0, "lt", body.pick((8, 9, 16, 32)), 1
        case 6:
            return 0, "ne", integer(body, "r", "and", bound, -4), 4
    return 0, body.pick(("lt", "lt", "ne", "le")), bound, 1


@contextmanager
def _loop(body: Body, advances: list[str], course: Course | None = None) -> Iterator[str]:
    """Most can run no trip."""
    start, test, bound, step = course or _course(body)
    head, end, counter = body.label(), body.label(), integer(body, "r", "mov", start)
    shape = body.pick(("guarded", "guarded", "guarded", "guarded", "top", "bottom"))

    def goes_on(compare: str) -> str:
        return body.compute("p", f"setp.{compare}.s32", counter, bound)

    if shape == "guarded" or (shape == "bottom" and test == "ne"):
        body.emit(f"@!{goes_on('lt' if test == 'ne' else test)} bra {end}")
    body.place(head)
    if shape == "top":
        body.emit(f"@!{goes_on(test)} bra {end}")
    with body.region():
        yield counter
    for statement in (*advances, f"add.s32 {counter}, {counter}, {step}"):
        body.emit(statement)
    body.emit(f"bra {head}" if shape == "top" else f"@{goes_on(test)} bra {head}")
    body.place(end)


def total(body: Body) -> None:
    """It is updated in memory, perhaps on some trips only."""
    advances: list[str] = []
    place = _element(body, _target(body), _start(body))
    walks = [_walk(body, _source(body), advances) for _ in range(body.pick((1, 1, 2)))]
    if body.chance(0.3):
        _store(body, place, body.value("r"))
    with _loop(body, advances) as counter:
        for walk in walks * body.pick((1, 1, 2)):
            word = _load(body, _next(walk(counter), body.pick((0, 0, 0, 1, -1))))
            old = _load(body, place) if body.chance(0.9) else counter
            guard = f"@{body.compute('p', 'setp.ne.s32', word, 2)} " if body.chance(0.1) else ""
            _store(body, place, _mixed(body, old, word), guard)


def repeated_load(body: Body) -> None:
    advances: list[str] = []
    place = _element(body, _source(body), _start(body))
    read, written = _walk(body, _source(body), advances), _walk(body, _target(body), advances)
    with _loop(body, advances) as counter:
        other = _load(body, read(counter)) if body.chance(0.7) else counter
        _store(body, written(counter), _mixed(body, _load(body, place), other))
        if body.chance(0.3):
            body.observe("r", _load(body, place))


def _copy_in_turn(body: Body, source: Pointer, target: Pointer) -> None:
    step = body.pick((1, 1, -1, 3, scalar(body, "r"), special(body, "ntid.x")))
    for turn in range(body.pick((2, 3, 4, 4))):
        at = turn * step if isinstance(step, int) else integer(body, "r", "mul.lo", step, turn)
        word = _load(body, _element(body, source, at))
        _store(body, _element(body, target, at), _mixed(body, word, turn + 1))


def unrolled(body: Body) -> None:
    """Each load waits behind the store before it."""
    source, target = _source(body), _target(body)
    if body.chance(0.5):
        index = _start(body)
        other = index if body.chance(0.7) else _start(body)
        _copy_in_turn(body, _element(body, source, index), _element(body, target, other))
        return
    advances: list[str] = []
    read, written = _walk(body, source, advances), _walk(body, target, advances)
    with _loop(body, advances) as counter:
        _copy_in_turn(body, read(counter), written(counter))


def _row(body: Body, buffer: Pointer, count: int) -> Pointer:
    index = body.indices[-1][1] if body.indices else thread_index(body, "r")
    if body.chance(0.2):
        return _element(body, buffer, integer(body, "r", "mul.lo", index, scalar(body, "r")))
    pitch = count + body.pick((0, 0, 0, 0, 0, 0, 1, 2, count))
    return _next(_element(body, buffer, index, pitch * buffer.align), body.pick((0,) * 8 + (1, 2)))


def adjacent(body: Body) -> None:
    """Neighbours in any order, with gaps, and with other accesses between them."""
    count = body.pick((2, 4, 4, 4, 8, 16))
    source, target = _row(body, _source(body), count), _row(body, _target(body), count)
    lanes = [lane for lane in range(count) if body.chance(0.97)]
    if body.chance(0.2):
        body.random.shuffle(lanes)
    guard, group, shift = body.guard(0.1), body.pick((1, count, count)), body.pick((0, 0, 0, 1))
    for first in range(0, len(lanes), group):
        words = {n: _load(body, _next(source, n), guard) for n in lanes[first : first + group]}
        for lane, word in words.items():
            value = _mixed(body, word, lane) if count < 16 else word
            _store(body, _next(target, (lane + shift) % count), value, guard)
            if body.chance(0.04):
                body.observe("r", _load(body, _element(body, _source(body), _start(body))))


def byte_loop(body: Body) -> None:
    """It copies or fills."""
    ends = [replace(each, align=1) for each in (_source(body), _target(body))]
    source, target = (_row(body, each, 16) if body.chance(0.6) else each for each in ends)
    length = body.pick((scalar(body, "r"), scalar(body, "r"), 4, 16, 18, 32))
    course: Course = body.pick(((0, "lt", length, 1), (0, "ne", length, 1), (0, "le", length, 1)))
    filling = body.pick(("", "", "", body.value("r"), "165"))
    advances = []
    if is_moving := body.chance(0.5):
        source, target = (
            replace(each, base=integer(body, "rd", "mov", each.base)) for each in (source, target)
        )
        advances = [f"add.s64 {each.base}, {each.base}, 1" for each in (source, target)]
        course = body.pick((course, (length, "gt", 0, -1)))
    with _loop(body, advances, course) as counter:
        at = 0 if is_moving else counter
        byte = filling or _load(body, _element(body, source, at))
        _store(body, _element(body, target, at), byte)


def bounded(body: Body) -> None:
    """Only the threads below a size go on."""
    index, end = thread_index(body, "r"), body.label()
    test = f"setp.{body.pick(('ge', 'ge', 'gt'))}.{body.program.index_sign}32"
    body.emit(f"@{body.compute('p', test, index, scalar(body, 'r'))} bra {end}")
    with body.region():
        body.indices.append(("r", index))
        body.pick((total, repeated_load, unrolled, unrolled, adjacent))(body)
    body.place(end)


def behind_scatter(body: Body) -> None:
    """Nothing bounds this store for the whole launch, so the loop after it gets its own test."""
    word = _load(body, _element(body, _source(body), thread_index(body, "r")))
    _store(body, _element(body, _target(body), word), word)
    body.pick((total, total, repeated_load, nest))(body)


def nest(body: Body) -> None:
    """An inner loop in an outer one, which may have barriers."""
    has_barrier = body.chance(0.7)
    with _loop(body, [], (0, "lt", scalar(body, "r"), 1)) as counter:
        body.indices.append(("r", counter))
        if has_barrier:
            body.emit("bar.sync 0")
        body.pick((total, total, repeated_load, repeated_load, adjacent))(body)
        if has_barrier and body.chance(0.5):
            body.emit("bar.sync 0")
