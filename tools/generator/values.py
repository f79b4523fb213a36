"""Integers, bit fields and predicates."""

from tools.generator.body import BITS, SUM, Body

EDGES = (0, 1, 2, 3, 4, 7, 8, 31, 32, 255, -1, -2, -4, 0x7FFFFFFF, -0x80000000)
FLOAT_LITERALS = {
    "f": ("0f00000000", "0f80000000", "0f3F800000", "0f7FC00000", "0f00000001", "0fFF800000"),
    "fd": ("0d0000000000000000", "0d8000000000000000", "0d7FF8000000000000", "0d3FF0000000000000"),
}
ORDERED = ("eq", "ne", "lt", "le", "gt", "ge")
FLOAT_TESTS = (*ORDERED, *(f"{test}u" for test in ORDERED), "num", "nan")
COMPARED_TYPES = {
    "h": ("s16", "u16", "f16", "ftz.f16"),
    "r": ("s32", "s32", "u32", "u32", "b32"),
    "rd": ("s64", "u64", "b64"),
    "f": ("f32", "f32", "ftz.f32"),
    "fd": ("f64",),
}


def operand(body: Body, kind: str) -> str:
    if body.chance(0.6) or kind == "h":
        return body.value(kind)
    return body.pick(FLOAT_LITERALS[kind]) if kind in FLOAT_LITERALS else str(body.pick(EDGES))


def arithmetic(body: Body) -> None:
    kind = body.pick(("r", "r", "r", "rd", "h"))
    signed = body.pick("su") + str(BITS[kind])
    mnemonic = body.pick(
        [f"{name}.{signed}" for name in ("add", "add", "sub", "mul.lo", "min", "max")]
        + [f"{name}.b{BITS[kind]}" for name in ("and", "or", "xor")]
    )
    left = body.value(kind) + ("+4" if kind != "h" and body.chance(0.05) else "")
    result = body.assign(kind, mnemonic, left, operand(body, kind))
    if body.chance(0.5):
        body.observe(kind, result)


def conversion(body: Body) -> None:
    kind, mnemonic, source = body.pick(
        (
            ("rd", "cvt.u64.u32", "r"),
            ("rd", "cvt.s64.s32", "r"),
            ("r", "cvt.u32.u64", "rd"),
            ("r", "cvt.s32.s16", "h"),
            ("r", "cvt.s32.s8", "r"),
            ("r", "cvt.u8.u32", "r"),
            ("h", "cvt.u16.u32", "r"),
            ("f", "mov.b32", "r"),
            ("f", "cvt.rn.f32.s32", "r"),
            ("fd", "cvt.f64.f32", "f"),
            ("r", "mov.b32", "f"),
            ("r", "mov.u32", "r"),
        )
    )
    body.assign(kind, mnemonic, body.value(source))


def carry_chain(body: Body) -> None:
    """The first sum is dead, but its carry is not."""
    body.compute("r", "add.cc.u32", body.value("r"), operand(body, "r"))
    body.observe("r", body.compute("r", "addc.u32", body.value("r"), 0))


def bit_field(body: Body) -> None:
    kind = body.pick(("r", "r", "rd"))
    bits = BITS[kind]
    counts = [body.pick((body.below(bits), body.below(bits + 2), bits - 1)) for _ in range(2)]
    mask = (1 << 1 + body.below(bits)) - 1
    mask = body.pick((mask, mask, mask << counts[0], mask ^ 2)) & (1 << bits) - 1
    right = (f"shr.{body.pick('sub')}{bits}", counts[0])
    masking = (f"and.b{bits}", mask)
    left = (f"shl.b{bits}", counts[1])
    first, second = body.pick(((right, masking), (masking, right), (left, right)))
    source = body.assign(
        kind, f"mul.lo.u{bits}", body.value(kind), -0x61C8864680B583EB >> 64 - bits
    )
    inner = body.assign(kind, first[0], source, first[1])
    if body.chance(0.3):
        arithmetic(body)
    body.observe(kind, body.assign(kind, second[0], inner, second[1]))


def bounded(body: Body, limit: int) -> str:
    """A 32-bit register below `limit`, in one of the ways that a range analysis may see through."""
    source = body.value("r")
    power = 1 << limit.bit_length() - 1
    match body.below(9):
        case 0:
            return body.compute("r", "rem.u32", source, limit)
        case 1:
            return body.compute("r", "min.u32", source, limit - 1)
        case 2:
            return body.compute("r", "max.s32", body.compute("r", "min.s32", source, limit - 1), 0)
        case 3:
            return body.compute("r", "selp.b32", body.below(limit), limit - 1, body.value("p"))
        case 4:
            return body.compute("r", "bfe.u32", source, body.below(3), power.bit_length() - 1)
        case 5:
            mixed = body.compute("r", "mul.lo.u32", source, 0x9E3779B9)
            if body.chance(0.5):
                return body.compute("r", "mul.hi.u32", mixed, limit)
            return body.compute("r", "shr.u32", mixed, 33 - power.bit_length())
        case 6:
            masked = body.compute("r", "and.b32", source, power - 1)
            return body.compute("r", "sub.s32", limit - 1, masked)
        case 7:
            index = body.compute("r", "and.b32", source, 2 * power - 1)
            test, bound = body.pick((("ge", limit), ("gt", limit - 1)))
            outside = body.compute("p", f"setp.{test}.{body.pick('su')}32", index, bound)
            done = body.label()
            body.emit(f"@!{outside} bra {done}")
            body.emit(f"mov.u32 {index}, {body.below(limit)}")
            body.place(done)
            return index
    return body.compute("r", "and.b32", source, power - 1)


def near_zero(body: Body, depth: int = 2) -> str:
    """A number of either sign whose exact range decides whether a sum wraps."""
    if not depth:
        return body.compute("r", "add.s32", bounded(body, 2 + body.below(7)), body.below(6) - 2)
    left, sign = near_zero(body, depth - 1), body.pick("su")
    right = near_zero(body, 0) if body.chance(0.4) else str(body.below(9) - 3)
    match body.below(7):
        case 0:
            mnemonic = body.pick((f"shr.{sign}32", "shl.b32"))
            return body.compute("r", mnemonic, left, body.pick((1, 2, 30, 31, 32)))
        case 1:
            return body.compute("r", body.pick(("div.s32", "div.u32", "rem.u32")), left, 3)
        case 2:
            return body.compute("r", f"cvt.{sign}32.{body.pick('su')}{body.pick((8, 16))}", left)
        case 3:
            return body.compute("r", "selp.b32", left, right, body.value("p"))
        case 4:
            return body.compute("r", body.pick(("and.b32", "or.b32")), left, right)
    name = body.pick(("add", "sub", "mul.lo", "min", "max"))
    return body.compute("r", f"{name}.{sign}32", left, right)


def across_warp(body: Body) -> None:
    if body.is_kernel and not body.depth:
        body.assign("p", "vote.sync.any.pred", body.condition(), -1)


def _test_for(body: Body, type_name: str) -> str:
    if type_name in ("b32", "b64"):
        return body.pick(ORDERED[:2])
    if type_name[0] == "u" and body.chance(0.3):
        return body.pick(("lo", "ls", "hi", "hs"))
    return body.pick(ORDERED if type_name[0] in "su" else FLOAT_TESTS)


def _compared(body: Body) -> tuple[str, str, str, str]:
    """Often the operands of an earlier comparison, in its type or a near one."""
    if body.comparisons and body.chance(0.6):
        kind, type_name, left, right = body.recent(body.comparisons)
        if body.chance(0.25):
            type_name = body.pick(COMPARED_TYPES[kind])
        return (
            (kind, type_name, right, left) if body.chance(0.4) else (kind, type_name, left, right)
        )
    kind = body.pick(("r", "r", "r", "f", "f", "rd", "fd", "h"))
    return kind, body.pick(COMPARED_TYPES[kind]), body.value(kind), operand(body, kind)


def _packed_comparison(body: Body) -> None:
    type_name = body.pick(("f16x2", "ftz.f16x2", "bf16x2" if body.program.is_modern else "f16x2"))
    _pair(body, f"setp.{body.pick(FLOAT_TESTS)}.{type_name}", body.value("r"), body.value("r"))


def _pair(body: Body, mnemonic: str, *sources: str) -> None:
    results = [body.fresh("p"), body.fresh("p")]
    body.emit(f"{mnemonic} {'|'.join(results)}, {', '.join(sources)}")
    body.values["p"] += results


def comparison(body: Body) -> None:
    if body.chance(0.08):
        _packed_comparison(body)
        return
    kind, type_name, left, right = compared = _compared(body)
    body.comparisons.append(compared)
    test, sources = _test_for(body, type_name), [left, right]
    if body.chance(0.25):
        test += body.pick((".and", ".or", ".xor"))
        sources.append(body.condition())
    if kind != "h" and body.chance(0.2):
        _pair(body, f"setp.{test}.{type_name}", *sources)
    else:
        body.assign("p", f"setp.{test}.{type_name}", *sources)


def _telling_operand(body: Body, kind: str) -> str:
    """Often equal to another, or a value that the kinds of comparison disagree about."""
    if kind in FLOAT_LITERALS:
        choices = [body.pick(FLOAT_LITERALS[kind]) for _ in range(2)]
        return body.compute(kind, f"selp.f{BITS[kind]}", *choices, body.value("p"))
    return near_zero(body, 0)


def related_comparisons(body: Body) -> None:
    """Tests of one pair of operands, either way round, of which some can be shared."""
    kind = body.pick(("r", "r", "f", "f", "fd"))
    operands = [_telling_operand(body, kind), _telling_operand(body, kind)]
    for _ in range(2 + body.below(3)):
        type_name = body.pick(COMPARED_TYPES[kind])
        body.random.shuffle(operands)
        mnemonic = f"setp.{_test_for(body, type_name)}.{type_name}"
        body.observe("p", body.assign("p", mnemonic, *operands))


def predicate_logic(body: Body) -> None:
    source = body.condition() if body.chance(0.1) else body.value("p")
    match body.below(8):
        case 0 | 1 | 2:
            body.assign("p", "not.pred", source)
        case 3 | 4:
            constant = str(body.pick((1, -1, 1, 0)))
            if body.chance(0.5):
                constant = body.compute("p", "mov.pred", constant)
            body.assign("p", "xor.pred", *body.pick(((source, constant), (constant, source))))
        case 5:
            body.assign("p", "mov.pred", body.pick((source, source, 0, 1)))
        case _:
            body.assign("p", body.pick(("and", "or", "xor")) + ".pred", source, body.value("p"))


def predicates(body: Body) -> None:
    """A comparison, perhaps negated, and some users."""
    comparison(body)
    for _ in range(body.below(3)):
        predicate_logic(body)
    for _ in range(1 + body.below(2)):
        kind = body.pick(("r", "r", "f", "p"))
        result = body.value("p")
        if kind != "p":
            sources = (operand(body, kind), operand(body, kind), body.pick((result, f"!{result}")))
            result = body.assign(kind, "selp.f32" if kind == "f" else "selp.b32", *sources)
        body.observe(kind, result)


def seed(body: Body, word: str, real: str) -> None:
    """Gives a new function a value of each kind, and starts its sum."""
    thread = body.compute("r", "mov.u32", "%tid.x")
    body.values["r"] += [thread, word]
    body.values["f"].append(real)
    body.values["fd"].append(body.compute("fd", "cvt.f64.f32", real))
    body.values["h"].append(body.compute("h", "cvt.u16.u32", word))
    body.values["rd"].append(body.compute("rd", "mul.wide.s32", word, -0x61C88647))
    for source, bit in ((word, 2), (body.pick((word, thread)), 1)):
        masked = body.compute("r", "and.b32", source, bit)
        body.values["p"].append(body.compute("p", "setp.ne.u32", masked, 0))
    body.emit(f"mov.u32 {SUM}, 1")
