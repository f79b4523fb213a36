"""Ways to come by a pointer. Each gives an address whose target does not depend on the layout."""

from collections.abc import Callable
from dataclasses import replace

from tools.cuda_generator.kernel import Kernel, Pointer, Value, pointer_type
from tools.cuda_generator.objects import Slot, new_slot, some_object
from tools.cuda_generator.promises import Trait

Way = Callable[[Kernel, Pointer], Pointer]


def _known(k: Kernel, writes: bool) -> Pointer:
    derived = [p for p in k.pointers if p.is_writable >= writes]
    p = k.pick(*derived) if derived and k.chance(0.3) else some_object(k, writes)
    k.takes_address_in(p.spaces)
    return p


def _integer(p: Pointer) -> Pointer:
    return replace(p, type="u64", text=f"(u64){p.text}")


def _another(k: Kernel, like: Pointer, writes: bool) -> Pointer:
    p = _known(k, writes)
    if p.text in like.text:
        p = _known(k, writes)
    return _integer(p) if like.type == "u64" else p


def _then(k: Kernel, p: Pointer, code: str, **others: Value) -> Pointer:
    return replace(p, text=k.apply(p.type, code, 0.25, x=p, **others))


def _either(k: Kernel, p: Pointer, code: str, **others: Value) -> Pointer:
    q = _another(k, p, p.is_writable)
    both = replace(p, room=min(p.room, q.room), spaces=p.spaces | q.spaces)
    return _then(k, both, code, y=replace(q, type=p.type), **others)


def _slot(k: Kernel, type_: str) -> Slot:
    return new_slot(k, type_, k.pick("shared", "local", "global"))


def _through(k: Kernel, slot: Slot, type_: str, text: str) -> str:
    k.say(f"{slot.stored} = {text};")
    if k.depth == 0 and k.chance(0.3):
        k.say("__syncthreads();")
    return k.let(type_, slot.loaded)


def _spilled(k: Kernel, p: Pointer) -> Pointer:
    return replace(p, text=_through(k, _slot(k, p.type), p.type, p.text))


def _chosen_by_product(k: Kernel, p: Pointer) -> Pointer:
    k.traits.add(Trait.SCALED_ADDRESS)
    code = k.pick("$x * $c + $y * (1 - $c)", "$x * $c + $y * ($c ^ 1)", "$x + ($y - $x) * $c")
    if code.startswith("$x +"):
        _moves_from(k, p.spaces)
    return _either(k, p, code, c=Value("u64", f"(u64){k.bit().text}"))


def _chosen_by_mask(k: Kernel, p: Pointer) -> Pointer:
    code = k.pick("($x & $m) | ($y & ~$m)", "($x & $m) + ($y & ~$m)", "$x ^ (($x ^ $y) & $m)")
    if code.startswith("$x ^"):
        _moves_from(k, p.spaces)
    return _either(k, p, code, m=Value("u64", f"-(u64){k.bit().text}"))


def _scaled(k: Kernel, p: Pointer) -> Pointer:
    k.traits.add(Trait.SCALED_ADDRESS)
    there, back, by = k.pick((">>", "<<", 2), ("<<", ">>", 4), (">>", "<<", 1), ("/", "*", 4))
    amount = k.number(by, "u64") if k.chance(0.5) else Value("u64", str(by))
    scaled = _then(k, p, f"$x {there} $by", by=amount)
    if k.chance(0.3):
        scaled = _spilled(k, scaled)
    return _then(k, scaled, f"$x {back} $by", by=amount)


def _times_one(k: Kernel, p: Pointer) -> Pointer:
    k.traits.add(Trait.SCALED_ADDRESS)
    return _then(k, p, k.pick("$x * $one", "$x / $one"), one=k.number(1, k.pick("u32", "u64")))


def _halved(k: Kernel, p: Pointer) -> Pointer:
    k.traits.add(Trait.SCALED_ADDRESS)
    if k.chance(0.3):
        code = (
            "Bits a, b;\na.wide = $x;\nb.words[$z] = a.words[0], b.words[1] = a.words[1];\nb.wide"
        )
        return _then(k, p, code, z=k.number(0))
    low = Value("u32", k.let("u32", f"(u32){p.text} + {k.number(0, 'u32').text}"))
    high = Value("u32", k.let("u32", f"{p.text} >> 32"))
    code = k.pick("(u64)$high << 32 | $low", "$high * 0x100000000ull + $low")
    return replace(p, text=k.apply("u64", code, 0.5, high=high, low=low))


def _tagged(k: Kernel, p: Pointer) -> Pointer:
    put, take = k.pick(
        ("$x | $tag", "$x & ~3ull"),
        ("$x + $tag", "$x - ($x & 3)"),
        ("$x ^ $tag", "$x ^ ($x & 3)"),
        ("$x - $tag", "($x + 3) & -4ull"),
        ("$x | (u64)$tag << 60", "$x & ~0ull >> 4"),
    )
    tagged = _then(k, p, put, tag=k.index(4))
    return _then(k, _spilled(k, tagged) if k.chance(0.4) else tagged, take)


def _clamped(k: Kernel, p: Pointer) -> Pointer:
    if p.room < 3:
        return p
    bound = Value(p.type, f"({p.text} + {k.bit().text} * {4 if p.type == 'u64' else 1})")
    code = k.pick("$x < $y ? $x : $y", "$x < $y ? $y : $x")
    return _then(k, replace(p, room=p.room - 1), code, y=bound)


def _moves_from(k: Kernel, spaces: frozenset[str]) -> None:
    k.traits.add(Trait.DISTANCE)
    if "local" in spaces:
        k.traits.add(Trait.DISTANCE_FROM_FRAME)


def _from_anchor(k: Kernel, p: Pointer) -> Pointer:
    """By its distance from another object, which may be in another space."""
    anchor = _another(k, p, writes=False)
    _moves_from(k, anchor.spaces)
    there, back = k.pick(
        ("$x - $base", "$base + $x"),
        ("$x - $base", "$x + $base"),
        ("$base - $x", "$base - $x"),
        ("$x ^ $base", "$x ^ $base"),
        ("(i64)($x - $base) / 4", "$base + $x * 4"),
    )
    base = Value("u64", k.let("u64", anchor.text))
    distance = _then(k, p, there, base=base)
    if k.chance(0.7):
        distance = _spilled(k, distance)
    return _then(k, distance, back, base=base)


def _self_relative(k: Kernel, p: Pointer) -> Pointer:
    slot = new_slot(k, "u64", k.pick(*(space for space in k.spaces if space != "const")))
    k.takes_address_in(frozenset([slot.space]))
    _moves_from(k, frozenset([slot.space]))
    k.say(f"{slot.stored} = {p.text} - (u64)&{slot.stored};")
    home = Value("const u64 *", f"(&{slot.loaded})")
    return replace(p, text=k.apply("u64", "(u64)$home + *$home", home=home))


def _plus_bytes(k: Kernel, p: Pointer) -> Pointer:
    words = k.random.randrange(max(p.room - 1, 1))
    offset = k.number(4 * words, k.pick("u64", "u64", "u64", "i64", "u32"))
    code = k.pick("$x + $offset", "$offset + $x")
    if p.type != "u64":
        code = f"({p.type})((const char *)$x + $offset)"
    return _then(k, replace(p, room=p.room - words), code, offset=offset)


INTEGER_WAYS: list[Way] = [
    *[_chosen_by_product, _times_one, _from_anchor, _self_relative, _scaled] * 2,
    *[_chosen_by_mask, _halved, _tagged, _tagged, _clamped, _spilled],
]


def _through_integer(k: Kernel, p: Pointer) -> Pointer:
    address = _integer(p)
    for _ in range(k.pick(1, 1, 1, 2)):
        address = k.pick(*INTEGER_WAYS)(k, address)
    if k.chance(0.6):
        address = _plus_bytes(k, address)
    code = f"({p.type})$x" if k.chance(0.85) else "Bits b;\nb.wide = $x;\nb.pointer"
    return replace(address, type=p.type, text=k.apply(p.type, code, 0.1, x=address))


def _chosen(k: Kernel, p: Pointer) -> Pointer:
    # No braces: clang 14 would make a global of them, which cannot name a shared variable.
    code = k.pick("$c ? $x : $y", f"{p.type}both[2];\nboth[0] = $x, both[1] = $y;\nboth[$c]")
    if p.is_writable and k.chance(0.3):
        code = "Pair a;\na.at[0] = $x, a.at[1] = $y;\nPair b = a;\nb.at[$c]"
    return _either(k, p, code, c=k.bit())


def _advanced(k: Kernel, p: Pointer) -> Pointer:
    if p.room < 3:
        return p
    code = k.pick("$x + $by", "&$x[$by]", "$x + (($x + $by) - $x)")
    return _then(k, replace(p, room=p.room - 1), code, by=k.index(2))


POINTER_WAYS: list[Way] = [
    *[_through_integer] * 6,
    *[_chosen, _chosen, _advanced, _plus_bytes, _clamped, _spilled],
]


def pointer(k: Kernel, writes: bool, disguised: float = 0.5) -> Pointer:
    """A pointer to at least two words."""
    p = _known(k, writes)
    if k.chance(disguised):
        p = k.pick(*POINTER_WAYS)(k, p)
        k.pointers.append(p)
    return replace(p, type=pointer_type(writes))
