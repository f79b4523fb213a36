"""Addresses made from other addresses."""

from dataclasses import replace

from tools.generator import values
from tools.generator.body import ENDLESS, Body, Pointer

SMALLEST_ROOM = 8


def in_register(body: Body, pointer: Pointer) -> Pointer:
    """The same address, with no offset, in a register that the caller may overwrite."""
    if not pointer.base.startswith("%"):
        pointer = replace(pointer, base=body.compute("rd", "mov.u64", pointer.base))
        if pointer.space == "param" and not body.is_kernel:
            pointer = replace(pointer, space="local", home="local", writable=body.chance(0.15))
        if not pointer.offset:
            return pointer
    if not pointer.offset and body.chance(0.7):
        return pointer.held_in(body.compute("rd", "mov.b64", pointer.base))
    # `add %SP, N` would begin an object of the frame.
    if pointer.base.startswith("%SP") and body.program.keeps_to_objects:
        pointer = replace(pointer, base=body.compute("rd", "add.u64", pointer.base, 0))
    return pointer.held_in(body.compute("rd", "add.s64", pointer.base, pointer.offset))


def generic(body: Body, pointer: Pointer) -> Pointer | None:
    if pointer.space == "param" and body.is_kernel and not body.program.is_modern:
        return None
    pointer = in_register(body, pointer)
    if not pointer.space:
        return pointer
    if pointer.space == "param" and not body.is_kernel:
        pointer = replace(pointer, space="local", home="local")
    register = body.compute("rd", f"cvta.{pointer.space}.u64", pointer.base)
    return replace(pointer, base=register, space="")


def _converted(body: Body, pointer: Pointer) -> Pointer:
    if pointer.space or not pointer.home:
        return generic(body, pointer) or pointer
    pointer = in_register(body, pointer)
    register = body.compute("rd", f"cvta.to.{pointer.home}.u64", pointer.base)
    return replace(pointer, base=register, space=pointer.home)


def _displaced(body: Body, pointer: Pointer) -> Pointer:
    step = body.pick((1, 4, 4, 8, 8, 16))
    offset = step * body.below(min(pointer.room - SMALLEST_ROOM, 32) // step + 1)
    if 0 < offset < pointer.align and body.chance(0.6):
        register = body.compute("rd", "or.b64", in_register(body, pointer).base, offset)
        return pointer.plus(offset).held_in(register)
    moved = in_register(body, pointer.plus(offset))
    if body.chance(0.25) and (pointer.home == "global" or pointer.space):
        # The register points past the bytes, and accesses reach back.
        return replace(moved, base=body.compute("rd", "add.s64", moved.base, 64), offset=-64)
    return moved


def scaled_sum(body: Body, base: str, index: str, step: int, sign: str) -> str:
    """base + step * index, with the index widened in one of the ways that compilers use."""
    match body.below(4):
        case 0:
            return body.compute("rd", f"mad.wide.{sign}32", index, step, base)
        case 1:
            wide = body.compute("rd", f"cvt.{sign}64.{sign}32", index)
            distance = body.compute("rd", "shl.b64", wide, step.bit_length() - 1)
        case _:
            distance = body.compute("rd", f"mul.wide.{sign}32", index, step)
    return body.compute("rd", "add.s64", *body.pick(((base, distance), (distance, base))))


def indexed(body: Body, pointer: Pointer) -> Pointer:
    step = body.pick((1, 4, 4, 4, 8, 16))
    most = min((pointer.room - SMALLEST_ROOM) // step, 16)
    last = body.pick((most, body.below(most + 1)))
    index = values.bounded(body, last + 1)
    if pointer.home in ("local", "param") and body.chance(0.3):
        # The range is true, but nothing can prove it.
        other = body.value("r")
        index = body.compute("r", "sub.s32", body.compute("r", "xor.b32", index, other), 0)
        index = body.compute("r", "xor.b32", index, other)
    register = scaled_sum(body, in_register(body, pointer).base, index, step, body.pick("su"))
    room = pointer.room - last * step
    return replace(pointer.held_in(register), room=room, align=min(pointer.align, step))


def either(first: Pointer, second: Pointer) -> Pointer:
    """What is known of an address that is one of these two."""
    return replace(
        first,
        home=first.home if first.home == second.home else "",
        room=min(first.room, second.room),
        align=min(first.align, second.align),
        writable=first.writable and second.writable,
        defined=first.defined and second.defined,
        object_align=min(first.object_align, second.object_align),
    )


def merged(body: Body, pointer: Pointer, other: Pointer) -> Pointer:
    first: Pointer | None = in_register(body, pointer)
    second: Pointer | None = in_register(body, other)
    if first and second and first.space != second.space:
        first, second = generic(body, first), generic(body, second)
    if not first or not second:
        return pointer
    match body.below(3):
        case 0:
            body.emit(f"selp.b64 {first.base}, {first.base}, {second.base}, {body.value('p')}")
        case 1:
            body.emit(f"@{body.condition()} mov.b64 {first.base}, {second.base}")
        case _:
            join = body.label()
            body.emit(f"@{body.condition()} bra {join}")
            body.emit(f"mov.u64 {first.base}, {second.base}")
            body.place(join)
    return either(first, second)


def _merged(body: Body, pointer: Pointer) -> Pointer:
    kin = [other for other in body.pointers if other.home == pointer.home]
    return merged(body, pointer, body.pick(body.pick((kin, [])) or body.pointers))


def aligned_up(body: Body, pointer: Pointer) -> Pointer:
    align = body.pick((4, 8, 16))
    lost = max(align - pointer.align, 0)
    # Where a frame lies decides which bytes a mask wider than its alignment reaches.
    is_steady = pointer.home in ("global", "shared") or align <= pointer.object_align
    if pointer.room - lost < SMALLEST_ROOM or (lost and not is_steady):
        return pointer
    base = in_register(body, pointer).base
    if body.chance(0.6):
        raised = body.compute("rd", "add.s64", base, align - 1)
        register = body.compute("rd", "and.b64", raised, -align)
    elif body.chance(0.5):
        filled = body.compute("rd", "or.b64", body.compute("rd", "add.s64", base, -1), align - 1)
        register = body.compute("rd", "add.s64", filled, 1)
    else:
        padding = body.compute("rd", "and.b64", body.compute("rd", "neg.s64", base), align - 1)
        register = body.compute("rd", "add.s64", base, padding)
    return replace(pointer.held_in(register), room=pointer.room - lost, align=align)


def _by_difference(body: Body, pointer: Pointer) -> Pointer:
    """other + (pointer - other), which seems to be made from the other."""
    pointer = in_register(body, pointer)
    kin = [p for p in body.pointers if (p.space, p.home) == (pointer.space, pointer.home)]
    if not kin or not pointer.home or (pointer.home == "local" and body.program.keeps_to_objects):
        return pointer
    anchor = in_register(body, body.pick(kin))
    other, other_align = anchor.base, anchor.align
    difference, total = body.pick((("sub.s64", "add.s64"),) * 3 + (("xor.b64", "xor.b64"),))
    distance = body.compute("rd", difference, pointer.base, other)
    if difference == "sub.s64" and pointer.align >= 4 and other_align >= 4 and body.chance(0.4):
        # As C does it, in elements.
        distance = body.compute("rd", "shl.b64", body.compute("rd", "shr.s64", distance, 2), 2)
    return pointer.held_in(body.compute("rd", total, other, distance))


def _by_cancelling(body: Body, pointer: Pointer) -> Pointer:
    """pointer + other - other in some order, where one `other` has been through memory."""
    other = generic(body, body.pick(body.pointers))
    if not other or other.home == "local" or pointer.home == "local":
        return pointer
    slot = body.fresh("slot")[1:]
    body.declarations.append(f".local .align 8 .b8 {slot}[8]")
    hidden = body.compute("rd", "cvta.local.u64", slot)
    body.emit(f"st.volatile.u64 [{hidden}], {other.base}")
    plus, minus = other.base, body.compute("rd", "ld.volatile.u64", f"[{hidden}]")
    if body.chance(0.3):
        plus, minus = minus, plus
    pointer = in_register(body, pointer)
    first, second = body.pick(((pointer.base, plus), (plus, pointer.base)))
    match body.below(4):
        case 0:
            total = ("add.s64", first, body.compute("rd", "sub.s64", second, minus))
        case 1:
            total = ("sub.s64", first, body.compute("rd", "sub.s64", minus, second))
        case 2:
            total = ("sub.s64", body.compute("rd", "add.s64", first, second), minus)
        case _:
            negative = body.compute("rd", "neg.s64", minus)
            total = ("add.s64", body.compute("rd", "add.s64", first, negative), second)
    return pointer.held_in(body.compute("rd", *total))


def _through_halves(body: Body, pointer: Pointer) -> Pointer:
    pointer = in_register(body, pointer)
    low, high = body.fresh("r"), body.fresh("r")
    body.emit(f"mov.b64 {{{low}, {high}}}, {pointer.base}")
    if body.chance(0.5):
        return pointer.held_in(body.compute("rd", "mov.b64", f"{{{low}, {high}}}"))
    low, high = (body.compute("rd", "cvt.u64.u32", half) for half in (low, high))
    match body.below(3):
        case 0:
            whole = body.compute("rd", "bfi.b64", high, low, 32, 32)
        case 1:
            whole = body.compute("rd", "mad.lo.u64", high, 1 << 32, low)
        case _:
            whole = body.compute("rd", "or.b64", body.compute("rd", "shl.b64", high, 32), low)
    return pointer.held_in(whole)


def _untagged(body: Body, pointer: Pointer) -> Pointer:
    """With a tag put in its top bits, and shifted out again."""
    pointer = in_register(body, pointer)
    tagged = body.compute("rd", "or.b64", pointer.base, 5 << 60)
    raised = body.compute("rd", "shl.b64", tagged, 4)
    return pointer.held_in(body.compute("rd", "shr.u64", raised, 4))


def _spilled(body: Body, pointer: Pointer) -> Pointer:
    """Through a slot of the stack or of shared memory, or a table of two."""
    pointer = in_register(body, pointer)
    slot = body.fresh("slot")[1:]
    space = body.pick(("local", "local", "local", "shared" if body.is_kernel else "local"))
    body.declarations.append(f".{space} .align 8 .b8 {slot}[16]")
    body.emit(f"st.{space}.u64 [{slot}], {pointer.base}")
    other = in_register(body, body.pick(body.pointers))
    if other.space == pointer.space and body.chance(0.5):
        body.emit(f"st.{space}.u64 [{slot}+8], {other.base}")
        table = body.compute("rd", "mov.u64", slot)
        slot = scaled_sum(body, table, values.bounded(body, 2), 8, "u")
        pointer = either(pointer, other)
    return pointer.held_in(body.compute("rd", f"ld.{space}.u64", f"[{slot}]"))


def _loaded(body: Body, pointer: Pointer) -> Pointer:
    """A pointer that the host left in a buffer, far from the bytes that the program uses."""
    if pointer.home != "global" or pointer.room < ENDLESS // 2 or pointer.align < 8:
        return pointer
    register = body.compute("rd", f"ld{pointer.suffix}.u64", pointer.at(1 << 16))
    return Pointer(register, "", "global", ENDLESS, 16, body.chance(0.4))


COMMON = (_converted, _converted, _displaced, _displaced, indexed, indexed, indexed, _merged)
DISGUISES = (_by_difference, _by_cancelling, _through_halves, _untagged)
RARE = (_merged, aligned_up, aligned_up, _spilled, _spilled, _loaded, *DISGUISES)


def derived(body: Body, pointer: Pointer) -> Pointer:
    for _ in range(body.pick((0, 1, 1, 2, 3))):
        pointer = body.pick(RARE if body.chance(0.2) else COMMON)(body, pointer)
    return pointer


def disguise(body: Body) -> None:
    """A pointer that is hard to follow, and near the bytes that others reach."""
    body.pointers.append(body.pick(RARE)(body, body.pick(body.pointers)))


def derive(body: Body) -> None:
    body.pointers.append(derived(body, body.recent(body.pointers)))
