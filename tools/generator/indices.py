"""Divisions, subscripts and bounds checks, each with its near misses."""

from dataclasses import replace

from tools.generator import memory, pointers, sizes, values
from tools.generator.body import BITS, ENDLESS, SUM, Body, Pointer
from tools.generator.sizes import index, integer, size, some_kind, some_sign


def some_buffer(body: Body) -> Pointer | None:
    endless = [p for p in body.pointers if p.room > ENDLESS // 2 and p.align >= 4]
    return pointers.in_register(body, body.pick(endless)) if endless else None


def access_at(body: Body, buffer: Pointer, address: str, align: int) -> None:
    element = replace(buffer.held_in(address), room=align, align=align)
    memory.access_through(body, element if body.chance(0.3) else replace(element, writable=False))


def _subscript(body: Body, kind: str, at: str) -> None:
    if not (buffer := some_buffer(body)):
        return
    step = body.pick((1, 4, 4, 4))
    if kind == "r":
        address = pointers.scaled_sum(body, buffer.base, at, step, some_sign(body))
    elif step > 1 and body.chance(0.2):
        address = integer(body, "rd", "mad.lo", at, step, buffer.base)
    else:
        distance = integer(body, "rd", "shl", at, 2) if step > 1 else at
        address = integer(body, "rd", "add", buffer.base, distance)
    access_at(body, buffer, address, step)


def _use(body: Body, kind: str, register: str) -> None:
    body.indices.append((kind, register))
    match body.below(10):
        case 0 | 1 | 2 | 3:
            _subscript(body, kind, register)
        case 4:
            test = f"setp.{body.pick(values.ORDERED)}.{some_sign(body)}{BITS[kind]}"
            bound = size(body, kind) if body.chance(0.6) else body.pick((0, 0, -1, 1, 0x7FFFFFFF))
            body.observe("p", body.compute("p", test, register, bound))
        case _:
            body.observe(kind, register)
    if body.chance(0.1):
        body.values[kind].append(register)


def arithmetic(body: Body) -> None:
    kind = some_kind(body)
    x, typed = index(body, kind), f"{some_sign(body)}{BITS[kind]}"
    match body.below(9):
        case 0 | 1:
            result = integer(body, kind, "mad.lo", x, size(body, kind), index(body, kind))
        case 2 | 3:
            name = body.pick(("add", "sub", "mul.lo", "mul.lo", "min", "max"))
            operands = body.random.sample((x, size(body, kind)), 2)
            result = body.compute(kind, f"{name}.{typed}", *operands)
        case 4:
            masks = (0x7FFFFFFF, 0xFFFFFFFF, 0x3FFFFFFF, -4, 1 << BITS[kind] - 1)
            result = integer(body, kind, "and", x, body.pick(masks))
        case 5:
            count = body.pick((1, 2, 30, 31, 32))
            result = body.compute(kind, body.pick((f"shl.b{BITS[kind]}", f"shr.{typed}")), x, count)
        case 6:
            result = integer(body, kind, "selp", x, size(body, kind), body.value("p"))
        case 7:
            result = integer(body, kind, body.pick(("neg", "abs", "not")), x)
        case _:
            result = integer(body, kind, "add", x, body.pick((1, -1, 2, 0x7FFFFFFF)))
    _use(body, kind, result)


def _tested_division(body: Body, mnemonic: str, x: str, d: str) -> str:
    """The branch that compilers put round a 64-bit division, or one that tests too little."""
    narrow, done = body.label(), body.label()
    both = integer(body, "rd", "or", x, d) if body.chance(0.9) else body.pick((x, d))
    count = body.pick((32, 32, 32, 32, 32, 31, 33))
    if body.chance(0.8):
        high = integer(body, "rd", "and", both, -1 << count)
    else:
        high = body.compute("rd", "shr.u64", both, count)
    body.emit(f"@{body.compute('p', 'setp.eq.s64', high, 0)} bra {narrow}")
    result = body.compute("rd", mnemonic, x, d)
    body.emit(f"bra.uni {done}")
    body.place(narrow)
    halves = (body.compute("r", "cvt.u32.u64", each) for each in (x, d))
    body.emit(f"cvt.u64.u32 {result}, {body.compute('r', f'{mnemonic[:3]}.u32', *halves)}")
    body.place(done)
    return result


def _division(body: Body, kind: str, name: str, sign: str, x: str, d: str) -> str:
    mnemonic = f"{name}.{sign}{BITS[kind]}"
    if kind == "rd" and body.chance(0.4):
        return _tested_division(body, mnemonic, x, d)
    if body.chance(0.08):
        result = integer(body, kind, "mov", body.pick((x, -1, 0)))
        body.emit(f"{body.guard(1)}{mnemonic} {result}, {x}, {d}")
        return result
    return body.compute(kind, mnemonic, x, d)


def _perhaps_other(body: Body, kind: str, register: str) -> str:
    """The register, or now and then a near miss."""
    match body.below(30):
        case 0:
            return integer(body, kind, "add", register, body.pick((1, -1)))
        case 1:
            return body.pick((index, size))(body, kind)
        case 2 if register not in body.fixed:
            body.emit(f"{body.guard(0.5)}add.s{BITS[kind]} {register}, {register}, 1")
    return register


def divide(body: Body) -> None:
    kind, sign = some_kind(body), some_sign(body)
    x, d = (index if body.chance(0.85) else size)(body, kind), size(body, kind)
    name = body.pick(("div", "div", "div", "rem"))
    first = _division(body, kind, name, sign, x, d)
    if body.chance(0.7):
        _use(body, kind, first)
    x, d, first = (_perhaps_other(body, kind, each) for each in (x, d, first))
    if body.chance(0.35):
        sign = sign if body.chance(0.85) else body.pick("su")
        second = _division(body, kind, "rem" if name == "div" else "div", sign, x, d)
    elif name == "div" and body.chance(0.2):
        second = integer(body, kind, "mad.lo", first, integer(body, kind, "neg", d), x)
    else:
        if name == "div":
            first = integer(body, kind, "mul.lo", *body.random.sample((first, d), 2))
        second = integer(body, kind, "sub", *((x, first) if body.chance(0.95) else (first, x)))
    _use(body, kind, second)


def _is_negative(body: Body, kind: str, x: str) -> str:
    """A predicate, perhaps negated, or a near miss of it."""
    tests = (("lt", 0, ""), ("lt", 0, ""), ("gt", -1, "!"), ("ge", 0, "!"), ("lt", 1, ""))
    test, bound, negation = body.pick(tests)
    return negation + body.compute("p", f"setp.{test}.s{BITS[kind]}", x, bound)


def _added_if(body: Body, kind: str, x: str, amount: object, condition: str) -> str:
    way = body.below(4)
    if way == 0:
        return integer(body, kind, "selp", integer(body, kind, "add", x, amount), x, condition)
    if way == 1:
        return integer(body, kind, "add", x, integer(body, kind, "selp", amount, 0, condition))
    result, done = integer(body, kind, "mov", x), body.label()
    if way == 2:
        body.emit(f"@{condition[1:] if condition[0] == '!' else '!' + condition} bra {done}")
    body.emit(f"{f'@{condition} ' * (way == 3)}add.s{BITS[kind]} {result}, {x}, {amount}")
    body.place(done)
    return result


def negative_index(body: Body) -> None:
    kind = some_kind(body)
    x, length = _perhaps_other(body, kind, index(body, kind)), size(body, kind)
    if body.chance(0.4):
        top = BITS[kind] - 1
        sign = integer(body, kind, "shr", x, body.pick((top, top, top, top - 1, 31)))
        fixed = integer(body, kind, "add", x, integer(body, kind, "and", sign, length))
    else:
        fixed = _added_if(body, kind, x, length, _is_negative(body, kind, x))
    _use(body, kind, fixed)


def floor_divide(body: Body) -> None:
    kind = some_kind(body)
    x, d = index(body, kind), size(body, kind)
    q, r = (_division(body, kind, name, "s", x, d) for name in ("div", "rem"))
    signs = integer(body, kind, "xor", body.pick((r, r, x)), d) if body.chance(0.8) else r
    inexact = body.compute("p", f"setp.ne.s{BITS[kind]}", r, 0)
    needed = body.compute("p", "and.pred", inexact, _is_negative(body, kind, signs))
    _use(body, kind, _added_if(body, kind, *body.pick(((q, -1), (r, d))), needed))


def strided(body: Body) -> None:
    """An element of a view with 64-bit strides, in bytes or in words."""
    offset = integer(body, "rd", "mul.lo", index(body, "rd"), size(body, "rd"))
    if body.chance(0.4):
        offset = integer(body, "rd", "mad.lo", index(body, "rd"), size(body, "rd"), offset)
    _subscript(body, "rd", offset)


def neighbours(body: Body) -> None:
    memory.neighbours_at(body, index(body, "r"))


def _outside(body: Body) -> str:
    """Often an earlier check again, or nearly."""
    if body.checks and body.chance(0.7):
        kind, sign, x, bound = body.recent(body.checks)
        sign = sign if body.chance(0.75) else body.pick("su")
        x, bound = _perhaps_other(body, kind, x), _perhaps_other(body, kind, bound)
        if kind == "r" and body.chance(0.15):
            kind, x, bound = "rd", sizes.widened(body, "rd", x), sizes.widened(body, "rd", bound)
    else:
        kind, sign = some_kind(body), some_sign(body)
        x, bound = index(body, kind), size(body, kind)
    body.checks.append((kind, sign, x, bound))
    test, *operands = body.pick((("ge", x, bound), ("ge", x, bound), ("le", bound, x)))
    test = test if body.chance(0.7) else body.pick(values.ORDERED)
    outside = body.compute("p", f"setp.{test}.{sign}{BITS[kind]}", *operands)
    if body.chance(0.2):
        logic = body.pick(("or.pred", "or.pred", "and.pred"))
        return body.compute("p", logic, outside, _is_negative(body, kind, x))
    return outside


def bounds_check(body: Body) -> None:
    outside, done = _outside(body), body.label()
    if body.chance(0.25):
        body.observe("p", outside)
        return
    body.emit(f"@{body.pick(('', '', '', '', '!'))}{outside} bra {done}")
    with body.region():
        body.emit(f"xor.b32 {SUM}, {SUM}, {body.below(1 << 16)}")
        if body.chance(0.5):
            body.observe("p", _outside(body))
        body.statements(2)
    body.place(done)


def overwrite(body: Body) -> None:
    """An index or a size gets a second definition."""
    kind = some_kind(body)
    target = body.pick((index, index, size))(body, kind)
    if target not in body.fixed:
        name, other = body.pick(("add", "sub", "max")), body.pick((index, size))(body, kind)
        body.emit(f"{body.guard(0.7)}{name}.s{BITS[kind]} {target}, {target}, {other}")
        _use(body, kind, target)


def cooperate(body: Body) -> None:
    """Both versions of a kernel must keep a block, and so a warp, together."""
    if not body.is_kernel or body.depth:
        return
    if body.chance(0.5):
        body.emit("bar.sync 0")
    else:
        _use(body, "r", body.compute("r", "shfl.sync.idx.b32", index(body, "r"), 0, 31, -1))
