"""Loads, stores and atomics, and the orderings between them."""

from dataclasses import replace

from tools.generator import control, pointers, values
from tools.generator.body import BITS, ENDLESS, Body, Pointer

# By the size of an element: types, each with a kind of register that may hold it.
ELEMENTS = {
    1: (("u8", "h"), ("s8", "h"), ("u8", "r"), ("s8", "r"), ("b8", "rd")),
    2: (("u16", "h"), ("s16", "r"), ("u16", "r"), ("s16", "rd")),
    4: (("u32", "r"), ("u32", "r"), ("b32", "r"), ("f32", "f"), ("s32", "rd"), ("u32", "rd")),
    8: (("u64", "rd"), ("b64", "rd"), ("f64", "fd")),
}


def shape(body: Body, size: int) -> tuple[str, str, int]:
    """A way to access `size` bytes: its modifiers, its kind of register, and how many of them."""
    count = body.pick([n for n in (1, 1, 1, 2, 4) if n <= size <= 8 * n])
    type_name, kind = body.pick(ELEMENTS[size // count])
    return (f"v{count}.{type_name}" if count > 1 else type_name), kind, count


def grouped(registers: list[str]) -> str:
    return registers[0] if len(registers) == 1 else f"{{{', '.join(registers)}}}"


def _place(body: Body, pointer: Pointer) -> tuple[int, int]:
    """A size and an offset. Few offsets are likely, so that accesses meet."""
    size = min(body.pick((4, 4, 4, 4, 4, 8, 8, 16, 2, 1)), pointer.align)
    size = size if size <= pointer.room else 1
    reach = min(pointer.room, 96 if pointer.home in ("local", "param", "const") else 16)
    return size, size * body.below(reach // size)


def _ordering(body: Body, pointer: Pointer, *choices: str) -> str:
    return body.pick(choices) if pointer.home in ("global", "shared") and body.chance(0.04) else ""


def load(body: Body, pointer: Pointer) -> None:
    size, offset = _place(body, pointer)
    modifiers, kind, count = shape(body, size)
    ordering = _ordering(body, pointer, ".volatile", ".relaxed.gpu", ".acquire.gpu", ".weak")
    space = pointer.suffix
    if pointer.space == "global" and not ordering and body.chance(0.05):
        space += body.pick((".cg", ".cs", ".cv"))
    elif pointer.space == pointer.home == "global" and body.chance(0.03):
        ordering, space = "", space + (".nc" if not pointer.writable else "")
    elif pointer.space in ("global", "shared", "local") and pointer.base[0] != "%":
        # A generic access may name a variable.
        space = body.pick((space, ""))
    results = [body.fresh(kind) for _ in range(count)]
    guard = body.guard(0.1)
    for result in results if guard else ():
        body.emit(f"mov.b{BITS[kind]} {result}, {body.value(kind)}")
    mnemonic = f"ld{ordering}{space}.{modifiers}"
    if count == 1 and pointer.defined and not guard:
        results = [body.assign(kind, mnemonic, pointer.at(offset))]
    else:
        written = grouped(results)
        if count > 1 and body.chance(0.1):
            written = written.replace(f"{results.pop(0)},", "_,")
        body.emit(f"{guard}{mnemonic} {written}, {pointer.at(offset)}")
    for result in results:
        if body.chance(0.9):
            body.observe(kind, result, pointer.defined)


def store(body: Body, pointer: Pointer) -> None:
    size, offset = _place(body, pointer)
    modifiers, kind, count = shape(body, size)
    ordering = _ordering(body, pointer, ".volatile", ".relaxed.gpu", ".release.gpu")
    data = [body.value(kind) for _ in range(count)]
    if kind in ("r", "f") and count == 1 and body.chance(0.3):
        data[0] = values.operand(body, kind)
    mnemonic = f"st{ordering}{pointer.suffix}.{modifiers}"
    body.emit(f"{body.guard(0.15)}{mnemonic} {pointer.at(offset)}, {grouped(data)}")


def _atomic(body: Body, pointer: Pointer) -> None:
    address, value = pointer.at(4 * body.below(2)), body.value("r")
    if body.chance(0.5):
        body.emit(f"red{pointer.suffix}.add.u32 {address}, {value}")
    else:
        ordering = body.pick(("", "", ".acquire.gpu"))
        body.assign("r", f"atom{ordering}{pointer.suffix}.exch.b32", address, value)


def access_through(body: Body, pointer: Pointer) -> None:
    if pointer.space in ("shared", "local") and pointer.base[0] == "%" and body.chance(0.05):
        pointer = replace(pointer, base=body.compute("r", "cvt.u32.u64", pointer.base))
    if not pointer.writable or body.chance(0.55):
        load(body, pointer)
    elif pointer.home in ("global", "shared") and pointer.align >= 4 and body.chance(0.1):
        _atomic(body, pointer)
    else:
        store(body, pointer)


def access(body: Body) -> None:
    pointer = body.recent(body.pointers)
    if body.chance(0.5):
        pointer = pointers.derived(body, pointer)
        body.pointers.append(pointer)
    for _ in range(1 + body.below(3)):
        access_through(body, pointer)


def repeated_access(body: Body) -> None:
    """One place, accessed before and after other statements."""
    pointer = pointers.derived(body, body.recent(body.pointers))
    pointer = replace(pointer, room=8, align=min(pointer.align, body.pick((4, 4, 8))))
    for _ in range(2 + body.below(3)):
        access_through(body, pointer)
        if body.chance(0.4):
            with body.region():
                body.statements(1)


def _update(body: Body, total: Pointer) -> None:
    old = body.compute("r", f"ld{total.suffix}.u32", total.at())
    new = body.compute("r", "mad.lo.u32", old, 3, body.value("r"))
    body.emit(f"{body.guard(0.15)}st{total.suffix}.u32 {total.at()}, {new}")


def updating_loop(body: Body) -> None:
    """out[i] += ..., perhaps unrolled with a remainder, or with the running value in a register."""
    total = pointers.derived(body, body.pick(body.pointers))
    if not (total.writable and total.defined and total.align >= 4):
        return
    running = body.compute("r", f"ld{total.suffix}.u32", total.at()) if body.chance(0.3) else None
    neighbours = [total.plus(4 * i) for i in range(1, min(body.pick((1, 1, 3)), total.room // 4))]
    for unrolled in body.pick(((1,), (1,), (2,), (2, 1))):
        with control.short_loop(body):
            for _ in range(unrolled):
                load(body, pointers.indexed(body, body.pick(body.pointers)))
                if running:
                    body.emit(f"add.s32 {running}, {running}, {body.value('r')}")
                    body.emit(f"st{total.suffix}.u32 {total.at()}, {running}")
                else:
                    _update(body, total)
                for neighbour in neighbours:
                    _update(body, neighbour)
                if body.chance(0.3):
                    body.statements(1)
    if body.chance(0.4):
        access_through(body, total)


def walk(body: Body) -> None:
    """A loop that bumps a pointer, or exchanges two."""
    pointer = pointers.in_register(body, body.recent(body.pointers))
    other = pointers.in_register(body, body.pick(body.pointers))
    step = body.pick((4, 8))
    if other.space == pointer.space and body.chance(0.3):
        with control.short_loop(body):
            access_through(body, pointers.either(pointer, other))
            held = body.compute("rd", "mov.b64", pointer.base)
            body.emit(f"mov.b64 {pointer.base}, {other.base}")
            body.emit(f"mov.b64 {other.base}, {held}")
    elif pointer.room >= 4 * step + pointers.SMALLEST_ROOM:
        walker = replace(pointer, room=pointer.room - 4 * step, align=min(pointer.align, step))
        with control.short_loop(body):
            access_through(body, walker)
            body.emit(f"add.s64 {walker.base}, {walker.base}, {step}")
            if body.chance(0.3):
                access_through(body, walker)
        body.pointers.append(walker)


def _index(body: Body) -> str:
    """Some cannot wrap, and some lie just where a small constant makes them."""
    source = body.value("r")
    match body.below(11):
        case 7 | 8 | 9 | 10:
            return values.near_zero(body, 1 + body.below(2))
        case 0:
            return body.compute("r", "mov.u32", body.pick(("%tid.x", "%ctaid.x", "%laneid")))
        case 1:
            ids = (body.compute("r", "mov.u32", f"%{name}.x") for name in ("ctaid", "ntid", "tid"))
            return body.compute("r", "mad.lo.s32", *ids)
        case 2:
            return values.bounded(body, 2 + body.below(8))
        case 3 | 4:
            edge = body.pick((2, -2, -4, -8, 0x7FFFFFF8, 0x7FFFFFFC, 0x7FFFFFFE, -0x80000000))
            mnemonic = body.pick(("add.s32", "or.b32"))
            return body.compute("r", mnemonic, values.bounded(body, 4), edge)
    return source


def neighbours_at(body: Body, index: str) -> None:
    """Accesses at 32-bit indices that differ by constants, perhaps behind a bounds check."""
    endless = [pointer for pointer in body.pointers if pointer.room > ENDLESS // 2]
    if not endless:
        return
    pointer = pointers.in_register(body, body.pick(endless))
    sign, step, end = body.pick("suu"), body.pick((1, 4, 4, 8)), body.label()
    for _ in range(body.pick((0, 0, 1, 2))):
        test = f"setp.{body.pick(values.ORDERED)}.{body.pick('su')}32"
        outside = body.compute("p", test, index, values.operand(body, "r"))
        body.emit(f"@{body.pick(('', '!'))}{outside} bra {end}")
    with body.region():
        for _ in range(2 + body.below(3)):
            mnemonic = body.pick(("add.s32", "add.s32", "add.u32", "sub.s32", "or.b32"))
            near = body.compute("r", mnemonic, index, body.pick((0, 1, 1, 2, 3, 4, -1, -2)))
            if body.chance(0.15):
                terms = (("add.s32", body.value("r")), ("shl.b32", "1"), ("mul.lo.s32", "3"))
                mnemonic, other = body.pick(terms)
                near = body.compute("r", mnemonic, near, other)
            widening = sign if body.chance(0.9) else body.pick("su")
            address = pointers.scaled_sum(body, pointer.base, near, step, widening)
            element = replace(pointer.held_in(address), room=8, align=min(pointer.align, step))
            access_through(body, element)
            index = near if body.chance(0.2) else index
    body.place(end)


def stencil(body: Body) -> None:
    if body.chance(0.8):
        neighbours_at(body, _index(body))
        return
    with control.stepping_loop(body) as counter:
        neighbours_at(body, counter)


def copy_asynchronously(body: Body) -> None:
    """A read of global memory by something other than a load."""
    source = body.recent(body.pointers)
    if not body.is_kernel or source.space != "global" or source.align < 4:
        return
    slot = Pointer(body.fresh("slot")[1:], "shared", "shared", 4, 4, writable=False)
    body.declarations.append(f".shared .align 4 .b8 {slot.base}[4]")
    access_through(body, replace(source, room=4))
    body.emit(f"cp.async.ca.shared.global {slot.at()}, {source.at()}, 4")
    body.emit("cp.async.wait_all")
    access_through(body, replace(source, room=4))
    load(body, slot)


def synchronize(body: Body) -> None:
    if body.is_kernel and not body.depth and body.chance(0.7):
        body.emit("bar.sync 0")
    else:
        waits = ["membar.gl", "fence.acq_rel.gpu"]
        body.emit(body.pick([*waits, "griddepcontrol.wait"] if body.program.is_modern else waits))
