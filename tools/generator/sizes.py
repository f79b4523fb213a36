"""What index arithmetic starts from: thread indices, and sizes that the launch gives."""

from tools.generator.body import BITS, Body
from tools.generator.launches import CONSTANTS, MEMBER_OFFSETS, MEMBERS, PARAMETERS, SCALARS

DECLARATIONS = (
    *(f".u{bits} {{}}_{name}" for name, bits in PARAMETERS.items()),
    ".align 8 .b8 {}_sizes[16]",
)
"""Of the parameters, given the kernel's name."""


def integer(body: Body, kind: str, name: str, *sources: object) -> str:
    """An instruction that has no sign, in the type that compilers give it."""
    letter = "b" if name in ("and", "or", "xor", "not", "shl", "selp", "mov") else "s"
    return body.compute(kind, f"{name}.{letter}{BITS[kind]}", *sources)


def some_kind(body: Body) -> str:
    return body.program.index_kind if body.chance(0.8) else body.pick(("r", "rd"))


def some_sign(body: Body) -> str:
    return body.program.index_sign if body.chance(0.85) else body.pick("su")


def widened(body: Body, kind: str, narrow: str) -> str:
    sign = some_sign(body)
    return narrow if kind == "r" else body.compute("rd", f"cvt.{sign}64.{sign}32", narrow)


def special(body: Body, name: str) -> str:
    return body.compute("r", "mov.u32", f"%{name}")


def _load(body: Body, name: str) -> str:
    kernel = body.program.name
    if name in CONSTANTS:
        address = f"[{kernel}_words+{4 * list(CONSTANTS).index(name)}]"
        return body.compute("r", "ld.const.u32", address)
    place = f"sizes+{MEMBER_OFFSETS[name]}" if name in MEMBERS else name
    kind = "r" if SCALARS[name] == 32 else "rd"
    return body.compute(kind, f"ld.param.u{SCALARS[name]}", f"[{kernel}_{place}]")


def scalar(body: Body, kind: str) -> str:
    """There are few, so that they meet. Most are loaded once, at the entry."""
    if not body.is_kernel:
        return body.value(kind)
    width, used = BITS[kind] if body.chance(0.7) else 32, body.program.scalars
    names = [name for name in used if SCALARS[name] == width]
    if not names or body.chance(0.7 - 0.15 * len(names)):
        names = [name for name in SCALARS if SCALARS[name] == width]
    name = body.pick(names)
    if name not in used:
        used[name] = _load(body, name)
        body.lines.insert(0, body.lines.pop())
    loaded = used[name] if body.chance(0.85) else _load(body, name)
    return widened(body, kind, loaded) if width == 32 else loaded


def _product(body: Body, kind: str, left: str, right: str) -> str:
    """Of two 32-bit registers."""
    if kind == "r" or body.chance(0.3):
        return widened(body, kind, integer(body, "r", "mul.lo", left, right))
    if body.chance(0.7):
        return body.compute("rd", f"mul.wide.{some_sign(body)}32", left, right)
    return integer(body, "rd", "mul.lo", widened(body, kind, left), widened(body, kind, right))


def thread_index(body: Body, kind: str) -> str:
    axis = body.pick("xxxxxxxy")
    tid, ntid, ctaid = (special(body, f"{name}.{axis}") for name in ("tid", "ntid", "ctaid"))
    match body.below(10):
        case 0:
            return widened(body, kind, body.pick((tid, ctaid)))
        case 1:
            row = integer(body, "r", "shl", ctaid, body.pick((1, 2, 2, 10)))
            return widened(body, kind, integer(body, "r", body.pick(("add", "or")), row, tid))
        case 2 | 3 | 4 | 5:
            return widened(body, kind, integer(body, "r", "mad.lo", ctaid, ntid, tid))
        case 6 if kind == "rd":
            mnemonic = f"mad.wide.{some_sign(body)}32"
            return body.compute("rd", mnemonic, ctaid, ntid, widened(body, kind, tid))
    return integer(body, kind, "add", _product(body, kind, ctaid, ntid), widened(body, kind, tid))


def grid_size(body: Body, kind: str) -> str:
    return _product(body, kind, special(body, "nctaid.x"), special(body, "ntid.x"))


def _loaded(body: Body, kind: str) -> str:
    tables = [p for p in body.pointers if p.home == "global" and p.align >= 4 and p.defined]
    if not tables:
        return body.value(kind)
    table = body.pick(tables)
    word = body.compute("r", f"ld{table.suffix}.u32", table.at())
    if body.chance(0.6):
        word = integer(body, "r", "add", integer(body, "r", "and", word, 15), 1)
    return widened(body, kind, word)


def size(body: Body, kind: str) -> str:
    """A divisor, a bound or a stride. Most are the same for the launch."""
    match body.below(25):
        case 0 | 1:
            return _product(body, kind, scalar(body, "r"), scalar(body, "r"))
        case 2:
            name = body.pick(("mul.lo", "add", "sub", "div", "min", "max"))
            return integer(body, kind, name, scalar(body, kind), scalar(body, kind))
        case 3 | 4:
            changes = (("add", 1), ("add", -1), ("shl", 1), ("shr", 1), ("or", 1), ("max", 1))
            name, amount = body.pick(changes)
            return integer(body, kind, name, scalar(body, kind), amount)
        case 5:
            return widened(body, kind, special(body, body.pick(("ntid.x", "nctaid.x"))))
        case 6:
            return grid_size(body, kind)
        case 7:
            return _loaded(body, kind)
        case 8:
            return integer(body, kind, "mov", body.pick((1, 2, 3, 7, 16, -3, 0x7FFFFFFF)))
    return scalar(body, kind)


def index(body: Body, kind: str) -> str:
    """Mostly a recent one, of either width."""
    if not body.indices or body.chance(0.08):
        body.indices.append((kind, thread_index(body, kind)))
    held_as, register = body.recent(body.indices)
    if held_as == kind:
        return register
    return (
        body.compute("r", "cvt.u32.u64", register) if kind == "r" else widened(body, kind, register)
    )
