"""Statements that read and write memory. What they read goes into the thread's `sum`."""

from collections.abc import Callable

from tools.cuda_generator import objects
from tools.cuda_generator.kernel import ROOM, Argument, Kernel, Pointer, Value
from tools.cuda_generator.objects import own_part, some_buffer
from tools.cuda_generator.pointers import pointer
from tools.cuda_generator.promises import Trait

Step = Callable[[Kernel], None]
SUM = Value("u32", "sum")


def _do(k: Kernel, code: str, outlined: float = 0.3, /, **arguments: Value) -> None:
    k.observe(k.apply("u32", code, outlined, **arguments))


def _loop(k: Kernel, head: str) -> str:
    """Most are not unrolled, since unrolled ones take long to compile."""
    return head if k.chance(0.1) else f"ROLLED {head}"


def access(k: Kernel) -> None:
    writes = k.chance(0.5)
    p = pointer(k, writes, disguised=0.9)
    word = f"{p.text}[{k.index(p.room).text}]"
    if writes:
        k.say(f"{word} {k.pick('=', '=', '+=', '^=')} sum;")
    else:
        k.observe(word)


def narrow_access(k: Kernel) -> None:
    p = pointer(k, writes=True)
    code = k.pick(
        "((u8 *)$p)[$i] = $x;\n$p[0] + $p[1]",
        "$p[$i / 4] = $x;\n((const signed char *)$p)[$i]",
        "*(volatile u32 *)$p += $x;\n$p[$i & 1]",
    )
    _do(k, code, p=p, i=k.index(8), x=SUM)


def reload(k: Kernel) -> None:
    """A store between two accesses that it may or may not reach."""
    p, q = pointer(k, writes=True), pointer(k, writes=False)
    code = k.pick(
        "u32 old = $q[$j];\n$p[$i] = old + $x;\nold * 3 + $q[$j]",
        "$p[$i] = $x;\nu32 seen = $q[$j];\n$p[$i] = seen + 1;\nseen",
        "$p[$i] = $q[0] + $x;\n$p[0] ^= $q[1];\n$q[0] + $p[$i] * 3 + $q[$j]",
    )
    _do(k, code, p=p, q=q, i=k.index(2), j=k.index(2), x=SUM)


def helper_twice(k: Kernel) -> None:
    """One helper, with pointers that may be of different spaces."""
    writes = k.chance(0.5)
    code = "$p[$i] += $x;\n$p[0]" if writes else "$p[$i] * $x + $p[1]"
    for _ in range(2):
        p = pointer(k, writes, disguised=0.3)
        _do(k, code, 1, p=p, i=Value("int", k.index(p.room).text), x=SUM)


def updating_loop(k: Kernel) -> None:
    p, q = pointer(k, writes=True, disguised=0.3), pointer(k, writes=False, disguised=0.3)
    count = k.number(k.pick(0, 2, *[min(p.room, q.room)] * 4))
    body = k.pick("$p[0] += $q[n];", "$p[n] = $p[n] * 3 + $q[1];", "$p[n] += $q[$count - 1 - n];")
    head = _loop(k, f"for ({count.type} n = 0; n < $count; n++)")
    _do(k, f"{head} {body}\n$p[1]", p=p, q=q, count=count)


def swapping_loop(k: Kernel) -> None:
    p, q = pointer(k, writes=True, disguised=0.2), pointer(k, writes=True, disguised=0.2)
    head = _loop(k, "for (int n = 0; n < $count; n++)")
    body = "{ u32 *was = to; to[n & 1] += from[0]; to = from, from = was; }"
    code = f"u32 *to = $p, *from = $q;\n{head} {body}\nfrom[1]"
    _do(k, code, p=p, q=q, count=k.number(k.pick(1, 2, 3), "int"))


def _range_ends(k: Kernel) -> tuple[Value, Value]:
    if k.chance(0.6):
        p = pointer(k, writes=True)
        return p, Value(p.type, f"({p.text} + {k.number(k.random.randint(1, p.room)).text})")
    k.traits.add(Trait.RANGE_PARAMETERS)
    first = some_buffer(k)
    last = objects.Place(first.buffer, first.word + ROOM)
    begin, end = (k.parameter("u32 *", "a", place.argument) for place in (first, last))
    return objects.register(k, own_part(k, begin), "global"), Value("u32 *", own_part(k, end))


def walk_range(k: Kernel) -> None:
    """Ranges are not empty."""
    begin, end = _range_ends(k)
    forth = _loop(k, f"for (; at {k.pick('!=', '<')} $end; at++) *at = *at * 3 + $x;")
    back = _loop(k, "while (at != $begin) total = total * 5 + *--at;")
    code = k.pick(
        f"u32 *at = $begin;\n{forth}\n{k.pick('at[-1]', '$begin[0]')}",
        f"u32 *at = $begin, total = 0;\n{forth}\n{back}\ntotal",
        f"u32 *at = $end, total = $x;\n{back}\n*at = total;\ntotal",
        "i64 n = $end - $begin;\nu32 old = $begin[n - 1];\n$begin[n / 2] ^= $x;\n"
        "$begin[n - 1] - old",
    )
    _do(k, code, begin=begin, end=end, x=SUM)


def view(k: Kernel) -> None:
    """Two rows of two words, with strides of 64 bits, in words or in bytes."""
    unit = k.pick(1, 4)
    rows, columns = k.pick((2 * unit, unit), (unit, 2 * unit), (0, unit))
    p = pointer(k, writes=True) if k.chance(0.5) else None
    if p:
        rows = rows if p.room == ROOM and columns == unit else 0
        strides = ", ".join(k.number(each, "i64").text for each in (rows, unit))
        name = k.let("View", f"{{{p.text}, {{{strides}}}}}")
    else:
        place = some_buffer(k)
        launch = f"ptr {place.launch} s64[2] {rows} {columns}"
        name = k.parameter(
            "View", "w", Argument(launch, f"{{{place.host}, {{{rows}, {columns}}}}}")
        )
        objects.register(k, own_part(k, f"{name}.data"), "global")
        if k.threads > 1:
            strides = f"{name}.strides[0], {name}.strides[1]"
            name = k.let("View", f"{{{own_part(k, f'{name}.data')}, {{{strides}}}}}")
    offset = "$i * $v.strides[0] + $j * $v.strides[1]"
    at = (
        f"$v.data + {offset}"
        if unit == 1
        else f"(u32 *)({k.pick('(char *)', '(u64)')}$v.data + {offset})"
    )
    code = f"u32 *at = {at};\n*at += $v.data[0] + $x;\n$v.data[1]"
    _do(k, code, 0.5, v=_passed(k, "View", name), i=k.index(2), j=k.index(2), x=SUM)


def _passed(k: Kernel, struct: str, name: str) -> Value:
    """By value, or by reference if the kernel takes the addresses of locals."""
    if "local" in k.spaces and k.chance(0.4):
        k.takes_address_in(frozenset(["local"]))
        return Value(f"const {struct} &", name)
    return Value(struct, name)


def record(k: Kernel) -> None:
    """A struct parameter that is copied, chosen, changed and indexed."""
    name = objects.record_parameter(k)
    for _ in range(k.pick(0, 1, 1, 2)):
        way = k.random.random()
        if way < 0.3:
            name = k.let("Record", f"{k.bit().text} ? {name} : {objects.record_parameter(k)}")
        elif way < 0.45:
            code = "Record copy = $r;\ncopy.small += $x;\ncopy"
            name = k.apply("Record", code, 0.7, r=Value("Record", name), x=SUM)
        else:
            name = k.let("Record", name)
        if k.chance(0.3):
            k.say(f"{name}.{k.pick('tag', 'wide', f'words[{k.index(ROOM).text}]')} = sum;")
    code = f"$r.words[$i] + {k.pick('$r.tag', '$r.small', '(u32)$r.wide', '$r.words[1]')}"
    _do(k, code, 0.4, r=_passed(k, "Record", name), i=k.index(ROOM))


def record_choice(k: Kernel) -> None:
    """A reference to one of two structs, of which fixed members are read."""
    k.takes_address_in(frozenset(["local"]))
    a, b = (Value("Record", objects.record_parameter(k)) for _ in range(2))
    code = "const Record &r = $a.small > $b.small ? $a : $b;\nr.words[2] * $a.tag + r.words[0]"
    _do(k, code, 0.8, a=a, b=b)


def struct_in_memory(k: Kernel) -> None:
    """A copy that must keep its value when its source changes."""
    p, q = pointer(k, writes=True, disguised=0.3), pointer(k, writes=False, disguised=0.3)
    change = k.pick("$p[$j] = $x;", "copy.words[$j] += $x;\n*(Two *)$p = copy;")
    code = f"Two copy = *(const Two *)$q;\n{change}\ncopy.words[$i]"
    _do(k, code, p=p, q=q, i=k.index(2), j=k.index(2), x=SUM)


def union(k: Kernel) -> None:
    members = {"bytes": 8, "halves": 4, "words": 2}
    name = k.let("Bits", "{sum * 0x100000003ull}")
    written, read = k.pick(*members), k.pick(*members)
    k.say(f"{name}.{written}[{k.index(members[written]).text}] = {k.random.randrange(256)};")
    if k.chance(0.4):
        name = k.let("Bits", name)
    k.observe(f"{name}.{read}[{k.index(members[read]).text}]")


def _position(k: Kernel, keys: Pointer) -> str:
    """An index of 32 bits below ROOM - 1."""
    type_ = k.pick("int", "int", "u32")
    if k.chance(0.6) and keys.spaces <= set(k.spaces):
        k.takes_address_in(keys.spaces)
        search = _loop(k, f"while (at != $p + {ROOM - 2} && (*at ^ $x) & 1) at++;")
        start = Value("const u32 *", keys.text)
        found = k.apply(start.type, f"const u32 *at = $p;\n{search}\nat", 0.8, p=start, x=SUM)
        return k.let(type_, f"{found} - {keys.text}")
    return k.let(type_, k.index(ROOM - 1).text)


def neighbours(k: Kernel) -> None:
    """Arrays side by side, at indices that differ by a constant."""
    if k.chance(0.7 if "local" in k.spaces else 0.2):
        a, b = objects.local_array(k), objects.local_array(k)
    else:
        a, b = objects.some_object(k, writes=False), objects.some_object(k, writes=False)
    at = _position(k, a)
    first, second = k.pick((at, f"{at} + 1"), (at, f"{at} + 1"), (f"{at} + 1", at))
    if b.is_writable and k.chance(0.2):
        k.say(f"{b.text}[{second}] += {a.text}[{first}];")
    else:
        k.observe(f"{a.text}[{first}] * 5 + {b.text}[{second}]")


def stencil(k: Kernel) -> None:
    """Neighbouring words, some of them read again after a store."""
    p, q = pointer(k, writes=True, disguised=0.1), pointer(k, writes=False, disguised=0.1)
    at = k.number(k.random.randrange(min(p.room, q.room) - 1), k.pick("int", "u32"))
    code = "$p[$i] = $q[$i] * 3 + $q[$i + 1];\n$p[$i + 1] += $q[$i];\n$p[$i] + $q[$i + 1]"
    _do(k, code, 0.1, p=p, q=q, i=at)


def wrapping_index(k: Kernel) -> None:
    k.traits.add(Trait.WRAPPING_INDEX)
    p, at = pointer(k, writes=False), k.number(2**32 - 2, "u32").text
    k.observe(f"{p.text}[{at} + 2] * 5 + {p.text}[{at} + 3]")


def exchange(k: Kernel) -> None:
    """Reads what the other thread has written."""
    rows = [p.text for p in k.objects if p.text.endswith("[t]")]
    if k.threads == 1 or k.depth > 0:
        access(k)
        return
    row = k.pick(*rows) if rows else objects.shared_array(k).text
    word = f"{row.removesuffix('[t]')}[t ^ 1][{k.index(ROOM).text}]"
    k.say(f"{row}[{k.index(ROOM).text}] += sum;", "__syncthreads();")
    k.observe(word)
    k.say("__syncthreads();")


WEIGHTS: dict[Step, float] = {
    access: 8,
    narrow_access: 1,
    reload: 3,
    helper_twice: 1.5,
    updating_loop: 1.5,
    swapping_loop: 0.5,
    walk_range: 1.5,
    view: 1.5,
    record: 2,
    struct_in_memory: 1,
    union: 0.7,
    record_choice: 0.5,
    neighbours: 3,
    stencil: 2,
    wrapping_index: 0.4,
    exchange: 1,
}


def step(k: Kernel) -> None:
    (chosen,) = k.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
    way = k.random.random()
    if way < 0.1:
        with k.block(f"if (sum & {k.pick(3, 6, 12)})"):
            chosen(k)
    elif way < 0.4:
        with k.helper():
            chosen(k)
    elif way < 0.45:
        with k.block(f"ROLLED for (int trip = 0; trip < {k.number(2, 'int').text}; trip++)"):
            chosen(k)
    else:
        chosen(k)
