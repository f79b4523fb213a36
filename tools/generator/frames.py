"""Stack frames whose objects are copies of parameters and tables, or nearly so."""

from dataclasses import replace

from tools.generator import control, memory, pointers, values
from tools.generator.body import ENDLESS, Body, Pointer


def _move(body: Body, target: Pointer, source: Pointer, size: int) -> None:
    """Copies `size` bytes, now and then with their parts in another order or not quite intact."""
    modifiers, kind, count = memory.shape(body, size)
    registers = [body.fresh(kind) for _ in range(count)]
    if count > 1 and (source.align < size or body.chance(0.3)):
        for i, register in enumerate(registers):
            element = modifiers.partition(".")[2]
            body.emit(f"ld{source.suffix}.{element} {register}, {source.at(i * size // count)}")
    else:
        body.emit(f"ld{source.suffix}.{modifiers} {memory.grouped(registers)}, {source.at()}")
    if body.chance(0.03):
        registers.reverse()
    if kind == "r" and body.chance(0.1):
        change = body.pick(("mov.b32", "mov.b32", "cvt.u32.u16", "cvt.s32.s8", "not.b32"))
        registers[0] = body.compute("r", change, registers[0])
    body.emit(f"st{target.suffix}.{modifiers} {target.at()}, {memory.grouped(registers)}")


def _reassembled(body: Body, word: str) -> str:
    """The word, cut into bytes and put together again; now and then not as it was."""
    cut, sign = body.pick((8, 16, 24)), body.pick("uus")
    match body.below(3):
        case 0:
            selector = body.pick((0x3210, 0x7610, 0x3254, 0x0123, 0xB210))
            return body.compute("r", "prmt.b32", word, word, selector)
        case 1:
            high = body.compute("r", f"shr.{sign}32", word, cut)
            return body.compute("r", "bfi.b32", high, word, cut, 32 - cut)
    low = body.compute("r", f"bfe.{sign}32", word, 0, cut)
    return body.compute("r", "or.b32", low, body.compute("r", "and.b32", word, -1 << cut))


def _repack(body: Body, target: Pointer, source: Pointer, is_faithful: bool) -> None:
    """Copies two words as one."""
    low, high = (body.compute("r", f"ld{source.suffix}.u32", source.at(at)) for at in (0, 4))
    low = low if is_faithful or body.chance(0.5) else _reassembled(body, low)
    if body.chance(0.5):
        whole = body.compute("rd", "mov.b64", f"{{{low}, {high}}}")
    else:
        widening = "cvt.u64.u32" if is_faithful or body.chance(0.7) else "cvt.s64.s32"
        low, high = (body.compute("rd", widening, half) for half in (low, high))
        whole = body.compute("rd", "or.b64", body.compute("rd", "shl.b64", high, 32), low)
    body.emit(f"st{target.suffix}.u64 {target.at()}, {whole}")


def _copy_unrolled(body: Body, target: Pointer, source: Pointer, size: int) -> None:
    widest = body.pick((4, 4, 8, 8, 16, 16, 2 if size <= 16 else 4))
    pieces, offset = [], 0
    while offset < size:
        width = min(widest, target.plus(offset).align, source.plus(offset).align)
        while width > size - offset:
            width //= 2
        pieces.append((offset, width))
        offset += width
    if body.chance(0.4):
        body.random.shuffle(pieces)
    done = set()
    for offset, width in pieces:
        to, origin = target.plus(offset), source.plus(offset)
        if offset in done:
            continue
        if width == 4 and to.align >= 8 and (offset + 4, 4) in pieces and body.chance(0.5):
            _repack(body, to, origin, is_faithful=False)
            done.add(offset + 4)
        else:
            _move(body, to, origin, width)


def _copy_in_loop(body: Body, target: Pointer, source: Pointer, size: int) -> None:
    width = min(body.pick((1, 1, 4, 8, 16)), target.align, source.align, size & -size)
    target, source = (
        replace(pointers.in_register(body, end), align=width) for end in (target, source)
    )
    style = body.pick(("index", "index", "bump", "wide index", "until end", "down"))
    if style in ("wide index", "until end"):
        head, index = body.label(), body.compute("rd", "mov.u64", 0)
        end = body.compute("rd", "add.s64", target.base, size)
        body.place(head)
        to, origin = (
            p.held_in(body.compute("rd", "add.s64", p.base, index)) for p in (target, source)
        )
        _move(body, to, origin, width)
        body.emit(f"add.s64 {index}, {index}, {width}")
        reached = body.compute("rd", "add.s64", to.base, width)
        compared = (index, size) if style == "wide index" else (reached, end)
        more = body.compute("p", f"setp.{body.pick(('lt', 'ne'))}.u64", *compared)
        body.emit(f"@{more} bra {head}")
        return
    with control.counted_loop(body, size // width) as count:
        if style == "bump":
            _move(body, target, source, width)
            for pointer in (target, source):
                body.emit(f"add.s64 {pointer.base}, {pointer.base}, {width}")
            return
        index = (
            count if style == "index" else body.compute("r", "sub.s32", size // width - 1, count)
        )
        to, origin = (
            p.held_in(pointers.scaled_sum(body, p.base, index, width, body.pick("su")))
            for p in (target, source)
        )
        _move(body, to, origin, width)


def _copy_by_rows(body: Body, target: Pointer, source: Pointer, size: int) -> None:
    """A loop around another copy, which now and then reads the same row each time."""
    row = size // 2
    if not row or row % 4:
        _copy_unrolled(body, target, source, size)
        return
    ends = [pointers.in_register(body, end) for end in (target, source)]
    to, origin = (replace(end, align=min(end.align, row & -row)) for end in ends)
    with control.counted_loop(body, 2):
        body.pick((_copy_unrolled, _copy_in_loop))(body, to, origin, row)
        for pointer in body.pick(([to, origin], [to, origin], [to])):
            body.emit(f"add.s64 {pointer.base}, {pointer.base}, {row}")


COPIES = (_copy_unrolled, _copy_in_loop) * 4 + (_copy_by_rows,)


def _source_for(body: Body, size: int) -> Pointer:
    """Mostly a parameter or a table; sometimes another copy, or memory that can change."""
    choices = body.sources if body.chance(0.75) else body.pointers
    source = body.pick([p for p in choices if p.defined and p.room >= 8] or body.sources)
    spare = min(max(source.room - max(size, pointers.SMALLEST_ROOM), 0), 32)
    source = source.plus(4 * body.below(spare // 4 + 1) if body.chance(0.4) else 0)
    if body.chance(0.1):
        source = pointers.derived(body, source)
    elif body.chance(0.1) and len(body.sources) > 1:
        # Which of two sources is copied is decided at run time.
        source = pointers.merged(body, source, body.pick(body.sources))
    return source if source.defined else body.sources[0]


def fill(body: Body, target: Pointer, size: int) -> None:
    """Writes all of `size` bytes."""
    while size:
        source = _source_for(body, size)
        length = min(size, source.room, size if body.chance(0.8) else 4 + 4 * body.below(size // 4))
        body.pick(COPIES)(body, target, source, length)
        target, size = target.plus(length), size - length


def _object_pointer(body: Body, offset: int, size: int, align: int) -> Pointer:
    base, space = body.pick((("%SPL", "local"), ("%SPL", "local"), ("%SP", "")))
    whole = Pointer(
        base, space, "local", offset + size, align, body.chance(0.2), object_align=align
    )
    pointer = whole.plus(offset)
    if body.chance(0.2) and not body.program.keeps_to_objects:
        return pointer
    register = body.compute("rd", "add.u64", base, offset)
    return pointer.held_in(register)


def declare(body: Body) -> None:
    """Lays out the frame as LLVM does, and fills its objects. The first and last may be dead."""
    sizes = [body.pick((8, 16, 16, 24, 32, 32, 48)) for _ in range(body.pick((1, 1, 2, 2, 3)))]
    align = body.pick((4, 8, 8, 16, 16))
    depot = f"__local_depot{body.call_depth}"
    before, after = (body.pick((0, 0, 16, 32)) for _ in range(2))
    end = before + sum(sizes)
    body.declarations += [
        f".local .align {align} .b8 {depot}[{end + after}]",
        ".reg .b64 %SP, %SPL",
    ]
    body.emit(f"mov.u64 %SPL, {depot}")
    body.emit("cvta.local.u64 %SP, %SPL")
    starts = [before + sum(sizes[:i]) for i in range(len(sizes))]
    objects = [
        _object_pointer(body, at, size, align) for at, size in zip(starts, sizes, strict=True)
    ]
    if after:
        _object_pointer(body, end, after, align)
    for pointer in objects:
        skipped = body.label()
        length = pointer.room if body.chance(0.85) else 4 + 4 * body.below(pointer.room // 4)
        may_skip = body.chance(0.07)
        if may_skip:
            body.emit(f"@{body.condition()} bra {skipped}")
        fill(body, pointer, length)
        body.place(skipped)
        body.pointers.append(replace(pointer, defined=length == pointer.room and not may_skip))
    if len(sizes) > 1 and not body.program.keeps_to_objects and body.chance(0.5):
        # An index may run from one object into the next.
        defined = all(pointer.defined for pointer in body.pointers[-len(sizes) :])
        body.pointers.append(replace(objects[0], room=sum(sizes), defined=defined))


def some_pointer(body: Body) -> Pointer:
    return body.pick([p for p in body.pointers if p.home == "local"] or body.sources)


def read(body: Body) -> None:
    pointer = pointers.derived(body, some_pointer(body))
    for _ in range(1 + body.below(2)):
        memory.access_through(body, pointer)


def read_checked(body: Body) -> None:
    """if (i < n) read a[i]"""
    pointer = pointers.in_register(body, some_pointer(body))
    count, end = 1 + body.below(pointer.room // 4), body.label()
    index = body.compute("r", "add.s32", values.bounded(body, count + 3), -1)
    tests = body.pick(((("ge.u32", count),), (("lt.s32", 0), ("gt.s32", count - 1))))
    for test, bound in tests:
        body.emit(f"@{body.compute('p', f'setp.{test}', index, bound)} bra {end}")
    address = pointers.scaled_sum(body, pointer.base, index, 4, body.pick("su"))
    with body.region():
        memory.load(body, replace(pointer.held_in(address), room=4, align=min(pointer.align, 4)))
    body.place(end)


def reuse_slot(body: Body) -> None:
    """Another copy takes the place of the first, as when two objects' lives do not overlap."""
    choices = [p for p in body.pointers if p.home == "local" and (p.writable or body.is_kernel)]
    if choices:
        pointer = body.pick(choices)
        fill(body, pointer, min(pointer.room, body.pick((8, 64, 64))))
        memory.load(body, pointers.indexed(body, pointer))


def copy_of_choice(body: Body) -> None:
    """h = c ? f : g, where f and g are copies too. A choice may start inside one and run on."""
    name = body.fresh("choice")[1:]
    body.declarations.append(f".local .align 8 .b8 {name}[48]")
    frame = pointers.in_register(body, Pointer(name, "local", "local", 48, 8, True, object_align=8))
    fill(body, frame, 16)
    fill(body, frame.plus(16), 16)
    chosen = pointers.merged(body, frame.plus(body.pick((0, 0, 0, 8))), frame.plus(16))
    _copy_in_loop(body, frame.plus(32), chosen, 16)
    memory.load(body, pointers.indexed(body, frame.plus(32)))


def clear(body: Body) -> None:
    """memset, a byte at a time."""
    target = some_pointer(body)
    if target.home != "local" or not (target.writable or body.is_kernel):
        return
    base = pointers.in_register(body, target).base
    with control.counted_loop(body, 1 + body.below(min(target.room, 24))) as count:
        address = pointers.scaled_sum(body, base, count, 1, "u")
        body.emit(f"st{target.suffix}.u8 [{address}], {body.pick((0, 0, 129))}")
    memory.load(body, pointers.indexed(body, target))


def pointer_table(body: Body) -> None:
    """The kernel's struct of pointers is copied to the stack, and a pointer is read back."""
    views = f"{body.program.name}_views"
    if not body.is_kernel:
        return
    table = Pointer(body.fresh("slot")[1:], "local", "local", 24, 8, writable=False)
    body.declarations.append(f".local .align 8 .b8 {table.base}[24]")
    for offset in (0, 8):
        source = Pointer(views, "param", "param", 24, 8, writable=False).plus(offset)
        if body.chance(0.5):
            _repack(body, table.plus(offset), source, is_faithful=True)
        else:
            word = body.compute("rd", "ld.param.u64", source.at())
            body.emit(f"st.local.u64 {table.at(offset)}, {word}")
    start = pointers.in_register(body, table).base
    entry = pointers.scaled_sum(body, start, values.bounded(body, 2), 8, "u")
    register = body.compute("rd", "ld.local.u64", f"[{entry}]")
    body.pointers.append(Pointer(register, "", "global", ENDLESS, 16, body.chance(0.5)))
    memory.access(body)


def compare_addresses(body: Body) -> None:
    """What an address is, rather than what it holds."""
    first = pointers.generic(body, some_pointer(body))
    if not first:
        return
    if body.chance(0.4):
        space = body.pick(("local", "global", "shared"))
        if first.home != "param":
            body.observe("p", body.compute("p", f"isspacep.{space}", first.base))
        return
    second = pointers.indexed(body, first)
    if body.chance(0.5):
        body.observe("rd", body.compute("rd", "sub.s64", second.base, first.base))
    else:
        test = body.pick(("eq", "gt"))
        body.observe("p", body.compute("p", f"setp.{test}.u64", second.base, first.base))
