"""Small arrays of computed values, frames with room to spare, small helpers, and tables."""

from dataclasses import replace

from tools.generator import control, memory, pointers, values
from tools.generator.body import BITS, SUM, Body, Pointer


def _remainder(body: Body, divisor: int) -> str:
    """x - x / d * d, as compilers write it. The mask keeps the quotient exact."""
    whole = body.compute("r", "and.b32", body.value("r"), body.pick((255, 0xFFFF, 0xFFFFFF)))
    multiplier = (1 << 32) // divisor + 1
    if body.chance(0.5):
        quotient = body.compute("r", "mul.hi.u32", whole, multiplier)
    else:
        product = body.compute("rd", "mul.wide.u32", whole, multiplier)
        quotient = body.compute("r", "cvt.u32.u64", body.compute("rd", "shr.u64", product, 32))
    if body.chance(0.5):
        return body.compute("r", "mad.lo.s32", quotient, -divisor, whole)
    return body.compute("r", "sub.s32", whole, body.compute("r", "mul.lo.s32", quotient, divisor))


def _store(body: Body, place: Pointer, size: int, guard: str = "") -> None:
    modifiers, kind, count = memory.shape(body, size)
    data = [body.value(kind) for _ in range(count)]
    if kind in ("r", "f") and count == 1 and body.chance(0.3):
        data[0] = values.operand(body, kind)
    body.emit(f"{guard}st{place.suffix}.{modifiers} {place.at()}, {memory.grouped(data)}")


def _load(body: Body, place: Pointer, size: int, guard: str = "") -> None:
    modifiers, kind, count = memory.shape(body, size)
    results = [body.fresh(kind) for _ in range(count)]
    for result in results if guard else ():
        body.emit(f"mov.b{BITS[kind]} {result}, {body.value(kind)}")
    body.emit(f"{guard}ld{place.suffix}.{modifiers} {memory.grouped(results)}, {place.at()}")
    for result in results:
        body.observe(kind, result)


def _pieces(body: Body, whole: Pointer) -> list[tuple[Pointer, int]]:
    """Places and sizes of mixed width that cover it."""
    pieces, widths = [], body.pick(((4,), (8,), (16,), (4, 8, 16), (1, 2, 4, 4, 8)))
    place = whole
    while place.room:
        size = min(body.pick(widths), place.align, 1 << place.room.bit_length() - 1)
        pieces.append((place, size))
        place = whole.plus(whole.room - place.room + size)
    return pieces


def _fill(body: Body, whole: Pointer) -> None:
    for place, size in _pieces(body, whole):
        _store(body, place, size)


def _element(body: Body, array: Pointer) -> None:
    """Reads or writes one field of an element that is chosen at run time."""
    size = min(body.pick((1, 2, 4, 4, 4, 8, 16)), array.align, array.room & -array.room)
    stride = min(size * body.pick((1, 1, 2, 3)), array.room)
    offset = size * body.below(stride // size)
    count = (array.room - offset - size) // stride + 1
    count = body.pick((count, 1 + body.below(count)))
    is_checked, end = body.chance(0.25), body.label()
    if is_checked:
        index = values.bounded(body, count + 2)
    else:
        is_remainder = count > 1 and body.chance(0.25)
        index = _remainder(body, count) if is_remainder else values.bounded(body, count)
    distance = body.compute("rd", f"mul.wide.{body.pick('su')}32", index, stride)
    address = body.compute("rd", "add.s64", pointers.in_register(body, array).base, distance)
    if is_checked:
        body.emit(f"@{body.compute('p', 'setp.ge.u32', index, count)} bra {end}")
    access = _store if array.writable and body.chance(0.4) else _load
    access(body, array.held_in(address).plus(offset), size, body.guard(0.15))
    body.place(end)


def _new_frame(body: Body, size: int) -> Pointer:
    name, align = body.fresh("array")[1:], body.pick((4, 8, 16))
    body.declarations.append(f".local .align {align} .b8 {name}[{size}]")
    frame = Pointer(name, "local", "local", size, align, True, object_align=align)
    return pointers.in_register(body, frame)


def _object(body: Body, frame: Pointer, offset: int, size: int) -> Pointer:
    whole = pointers.in_register(body, replace(frame.plus(offset), room=size))
    _fill(body, whole)
    return (body.chance(0.3) and pointers.generic(body, whole)) or whole


def computed(body: Body) -> None:
    size = body.pick((8, 12, 16, 16, 24, 32))
    array = _object(body, _new_frame(body, size), 0, size)
    for _ in range(1 + body.below(3)):
        if body.chance(0.2):
            with control.counted_loop(body, 2 + body.below(3)) as count, body.region():
                body.values["r"].append(count)
                _element(body, array)
        else:
            _element(body, array)
    for place, width in _pieces(body, array)[: body.pick((1, 16))]:
        _load(body, place, width)


def _define_helper(
    caller: Body, name: str, takes: Pointer, given: Pointer, result: Pointer
) -> None:
    body = Body(caller.program, caller.call_depth + 1)
    word = body.compute("r", "ld.param.u32", f"[{name}_word]")
    values.seed(body, word, body.compute("f", "mov.b32", word))
    view = takes.held_in(body.compute("rd", "ld.param.u64", f"[{name}_pointer]"))
    for place, size in _pieces(body, given)[:2]:
        _load(body, place, size, body.guard(0.1))
    if body.chance(0.5):
        _element(body, view)
    else:
        (_store if view.writable else _load)(body, view, min(view.align, 4))
    if body.chance(0.3):
        _fill(body, result)
        body.emit(f"@{body.condition()} ret")
    body.values["r"].append(SUM)
    _fill(body, result)
    body.emit(f"st.param.b32 {result.at()}, {SUM}")
    body.emit("ret")
    formals = f".param .b64 {name}_pointer, .param .b32 {name}_word, {_slot(given)}"
    linkage = body.pick(("", "", "", ".visible "))
    caller.program.definitions.append(
        body.text(f"{linkage}.func ({_slot(result)}) {name}({formals})")
    )


def _slot(struct: Pointer) -> str:
    return f".param .align {struct.align} .b8 {struct.base}[{struct.room}]"


def _struct(body: Body, name: str) -> Pointer:
    return Pointer(name, "param", "param", body.pick((4, 8, 8, 16)), body.pick((4, 8)), True)


def _call_helper(body: Body, target: Pointer) -> None:
    """It gets an address and a struct, and returns a struct."""
    pointer = pointers.generic(body, target)
    if not pointer:
        return
    name = f"{body.program.name}_helper{len(body.program.definitions)}"
    given, result = _struct(body, f"{name}_given"), _struct(body, f"{name}_result")
    _define_helper(body, name, pointer, given, result)
    given, result = replace(given, base="param2"), replace(result, base="retval0")
    for _ in range(body.pick((1, 1, 2))):
        word = body.fresh("r")
        body.lines.append("\t{")
        for declaration in (
            ".param .b64 param0",
            ".param .b32 param1",
            *map(_slot, (given, result)),
        ):
            body.emit(declaration)
        body.emit(f"st.param.b64 [param0], {pointer.base}")
        body.emit(f"st.param.b32 [param1], {values.operand(body, 'r')}")
        _fill(body, given)
        body.emit(f"call (retval0), {name}, (param0, param1, param2)")
        body.emit(f"ld.param.b32 {word}, [retval0]")
        _load(body, *body.pick(_pieces(body, result)))
        body.lines.append("\t}")
        body.observe("r", word)


def out_parameter(body: Body) -> None:
    size = body.pick((4, 8, 16))
    array = _object(body, _new_frame(body, size), 0, size)
    _call_helper(body, replace(array, writable=body.chance(0.7)))
    _element(body, array)


def sparse(body: Body) -> None:
    """Objects with gaps between them. Some are never read, and some stay in memory."""
    frame, offset = _new_frame(body, 256), 0
    for _ in range(1 + body.below(2)):
        offset += body.pick((0, 4, 8, 16, 20))
        size = body.pick((8, 16, 32))
        array = _object(body, frame, offset, size)
        offset += size
        for _ in range(body.below(3)):
            _element(body, array)
        if body.chance(0.2):
            _call_helper(body, replace(array, writable=body.chance(0.5)))
    # Its index reaches too many places for registers.
    large = _object(body, frame, offset + -offset % 4, 80)
    index = body.compute("rd", "cvt.u64.u32", body.compute("r", "rem.u32", body.value("r"), 80))
    _load(body, large.held_in(body.compute("rd", "add.s64", large.base, index)), 1)


def table(body: Body) -> None:
    """A parameter or a constant, read in place."""
    source = pointers.in_register(body, body.pick(body.sources))
    with body.region():
        thread = body.compute("r", "mov.u32", "%tid.x")
        body.values["r"] = [body.compute("r", "add.s32", body.value("r"), thread)]
        _element(body, replace(source, writable=False))
