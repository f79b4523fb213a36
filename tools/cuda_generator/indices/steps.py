"""Divisions, subscripts, bounds checks and loops, each with its near misses."""

from collections.abc import Callable

from tools.cuda_generator.indices.kernel import WIDE, IndexKernel, cast
from tools.cuda_generator.kernel import Value

Step = Callable[[IndexKernel], None]
DEEPEST = 2


def _signed(type_: str) -> str:
    return "i64" if type_ in WIDE else "int"


def thread_index(k: IndexKernel, type_: str) -> str:
    axis = k.pick(*"xxxxxxxy")
    tid, ntid, ctaid = (f"{name}({axis})" for name in ("TID", "NTID", "CTAID"))
    way = k.random.random()
    if way < 0.1:
        return k.pick(tid, ctaid, f"{ctaid} * 4 + {tid}")
    if type_ not in WIDE or way < 0.3:
        return f"{ctaid} * {ntid} + {tid}"
    if way < 0.5:
        return f"(int)({ctaid} * {ntid} + {tid})"
    if way < 0.7:
        return f"opaque({tid}) + (i64)opaque({ctaid}) * opaque({ntid})"
    return f"({type_}){ctaid} * {ntid} + {tid}"


def _size(k: IndexKernel, type_: str) -> str:
    """A divisor, a bound or a stride. Most are the same for the launch."""
    scalar, way = k.scalar(type_).text, k.random.random()
    if way < 0.62:
        return scalar
    if way < 0.7:
        return f"({scalar} * {k.scalar(type_).text})"
    if way < 0.76:
        return f"({scalar} {k.pick('+ 1', '- 1', '* 2', '>> 1', '| 1')})"
    if way < 0.8:
        return f"({scalar} {k.pick('+', '-', '/')} {k.scalar(type_).text})"
    if way < 0.88:
        return f"({type_}){k.pick('NTID(x)', 'NCTAID(x)', '(NTID(x) * NCTAID(x))')}"
    if way < 0.95:
        loaded = f"LOAD(in + {k.pick('3', 'TID(x)', k.index(type_).text)})"
        return f"({type_})({k.pick(f'{loaded} % 16 + 1', f'(int){loaded} >> 27 | 1', loaded)})"
    return f"({type_}){k.pick(1, 2, 3, 7, 16, -3)}"


def _use(k: IndexKernel, value: Value) -> None:
    way = k.random.random()
    if way < 0.45:
        k.observe(value)
    elif way < 0.8:
        k.observe(Value("u32", f"LOAD(in + {value.text})"))
    elif way < 0.9:
        # Threads that meet store the same word, so their order does not matter.
        k.say(f"STORE(out + {value.text}, (u32){value.text});")
    else:
        k.observe(Value("u32", f"({value.text} {k.pick('<', '>=')} {_size(k, value.type)})"))


def arithmetic(k: IndexKernel) -> None:
    type_ = k.some_type()
    x, y, size = k.index(type_).text, k.index(type_).text, _size(k, type_)
    text = k.pick(
        thread_index(k, type_),
        f"{x} * {size} + {y}",
        f"{x} * {size} + {y}",
        f"{x} {k.pick('+', '-', '*')} {size}",
        f"{size} - 1 - {x}",
        f"{x} {k.pick('+ 1', '- 1', '* 4', '>> 1', '& 0x7fffffff', '& ~3', '* -1')}",
        f"{x} {k.pick('<', '>')} {size} ? {x} : {size}",
        size,
    )
    value = k.let(type_, text)
    if k.chance(0.6):
        _use(k, value)


def divide(k: IndexKernel) -> None:
    type_ = k.some_type()
    x = k.index(type_).text if k.chance(0.85) else _size(k, type_)
    d = _size(k, type_)
    if k.chance(0.2):
        _use(k, k.let(type_, k.pick(f"{x} % {d}", f"{x} - {x} % {d}", f"({x} + {d} - 1) / {d}")))
        return
    q = k.let(type_, f"{x} / {d}")
    rest = k.pick(f"{x} % {d}", f"{x} - {q.text} * {d}")
    if k.chance(0.2):
        rest = k.pick(
            f"{x} - {q.text} * {_size(k, type_)}",
            f"{k.index(type_).text} - {q.text} * {d}",
            f"{x} - ({q.text} + 1) * {d}",
            f"{x} - {q.text} * {d} - 1",
            f"{q.text} * {d} - {x}",
            f"{k.index(type_).text} - {x} % {d}",
        )
    r = k.let(type_, rest)
    if k.chance(0.3):
        r = k.let(type_, f"{r.text} {k.pick('/', '%')} {_size(k, type_)}")
    for value in k.pick((r,), (q, r), (q, r)):
        _use(k, value)


def floor_divide(k: IndexKernel) -> None:
    type_ = _signed(k.some_type())
    x, d = k.index(type_).text, _size(k, type_)
    r = f"{x} % {d}"
    differs = k.pick(f"({r} ^ {d}) < 0", f"({x} < 0) != ({d} < 0)", f"{r} < 0")
    fixed = f"{r} != 0 && {differs}"
    _use(k, k.let(type_, k.pick(f"{x} / {d} - ({fixed})", f"{fixed} ? {r} + {d} : {r}")))


def negative_index(k: IndexKernel) -> None:
    type_ = _signed(k.some_type())
    x, size = k.index(type_).text, _size(k, type_)
    x = f"({x} - 1)" if k.chance(0.2) else x
    top = 63 if type_ in WIDE else 31
    text = k.pick(
        f"{x} {k.pick('<', '<', '<', '<=')} 0 ? {x} + {size} : {x}",
        f"{x} + ({x} >> {k.pick(top, top, top, top - 1, 31)} & {size})",
    )
    _use(k, k.let(type_, text))


def strided(k: IndexKernel) -> None:
    terms = [f"{k.index('i64').text} * {_size(k, 'i64')}" for _ in range(k.pick(1, 1, 2))]
    base = k.pick("in", "(const u8 *)in")
    k.observe(Value("u32", f"LOAD({base} + ({' + '.join(terms)}))"))


def neighbours(k: IndexKernel) -> None:
    at = k.index(k.pick("u32", "u32", "u32", "int")).text
    offsets = k.random.sample(("", " + 1", " + 2", " + 3", " - 1"), k.pick(2, 3))
    loads = (f"LOAD(in + ({at}{offset})) * {3 + 2 * n}" for n, offset in enumerate(offsets))
    k.observe(Value("u32", f"({' + '.join(loads)})"))


def _inside(k: IndexKernel) -> str:
    """Often an earlier check again, or nearly."""
    if k.checks and k.chance(0.7):
        x, bound = k.pick(*k.checks)
    else:
        x = k.index(k.some_type())
        bound = Value(x.type, _size(k, x.type))
    k.checks.append((x, bound))
    other = k.pick("int", "u32", *WIDE)
    return k.pick(
        *[f"{x.text} < {bound.text}"] * 4,
        f"{x.text} >= 0 && {x.text} < {bound.text}",
        f"{cast(other, x).text} < {cast(other, bound).text}",
        f"{x.text} {k.pick('<=', '!=', '+ 1 <', '- 1 <', '+ 1 <=')} {bound.text}",
    )


def bounds_check(k: IndexKernel) -> None:
    inside = _inside(k)
    if k.depth == DEEPEST or k.chance(0.25):
        k.observe(Value("u32", f"({inside})"))
    elif k.chance(0.4):
        k.say(f"if (!({inside})) {{ {k.pick('FINISH; ', '')}return; }}")
        k.may_have_returned = True
    else:
        with k.block(f"if ({inside})"):
            steps(k)


def overwrite(k: IndexKernel) -> None:
    free = [value for value in k.indices if value not in k.counters]
    target = k.pick(*free)
    source = k.pick(k.index(target.type).text, _size(k, target.type), "-1")
    condition = k.pick("sum & 4", "TID(x) & 1", f"{k.scalar('int').text} > 3")
    k.say(f"if ({condition}) {target.text} {k.pick('=', '=', '+=', '-=')} {source};")
    _use(k, target)


def _course(k: IndexKernel, type_: str, i: str) -> tuple[str, str, str]:
    """A counter's start, test and step."""
    bound, way = _size(k, type_), k.random.random()
    if way < 0.35:
        wide = f"({type_})" if k.chance(0.4) else ""
        step = f"{i} += {wide}NCTAID(x) * NTID(x)" if k.chance(0.85) else f"{i} += NTID(x)"
        return thread_index(k, type_), f"{i} {k.pick('<', '<', '<', '<=')} {bound}", step
    if way < 0.5:
        start = k.pick(bound, f"{bound} - 1", k.index(type_).text)
        end = k.pick("> 0", "!= 0", ">= 0", f"> {k.scalar(type_).text}")
        return start, f"{i} {end}", k.pick(f"{i}--", f"{i}--", f"{i} -= {_size(k, type_)}")
    start = k.pick("0", "0", k.scalar(type_).text, k.index(type_).text, f"{bound} - 3")
    step = k.pick(f"{i}++", f"{i}++", f"{i} += {k.pick(2, 3)}", f"{i} += {_size(k, type_)}")
    return start, f"{i} {k.pick('<', '<', '<', '<=', '!=')} {bound}", step


def loop(k: IndexKernel) -> None:
    if k.depth == DEEPEST:
        divide(k)
        return
    counter = Value(k.some_type(), k.fresh("i"))
    start, test, step = _course(k, counter.type, counter.text)
    k.say(f"{counter.type} {counter.text} = {start};")
    counters = [counter]
    if k.chance(0.25):
        other = k.some_type()
        counters.insert(0, k.let(other, k.pick("0", k.index(other).text, _size(k, other))))
        step += f", {counters[0].text} {k.pick('+=', '+=', '-=')} {k.pick('1', _size(k, other))}"
    # Without a second way out, a counter that wraps seldom stops.
    fuel = k.fresh("fuel") if k.chance(0.4) else ""
    if fuel:
        k.say(f"int {fuel} = {k.pick(3, 5)};")
    rolled = "ROLLED " if k.chance(0.92) else ""
    is_at_bottom = k.chance(0.25)
    head, tail = (
        ("do", f"while ({step}, {test});") if is_at_bottom else (f"for (; {test}; {step})", "")
    )
    k.counters.update(counters)
    with k.block(rolled + head, tail):
        k.indices += counters
        k.say(f"TRIP; if (!{fuel}--) break;" if fuel else "TRIP;")
        k.pick(divide, divide, strided, negative_index, neighbours)(k)
        steps(k)
    if k.chance(0.4):
        k.indices.append(counter)


def cooperate(k: IndexKernel) -> None:
    if k.depth or k.may_have_returned:
        divide(k)
    elif k.chance(0.5):
        k.say("sum += from_first_lane(sum) * 3;")
    else:
        shared = k.fresh("shared")
        k.say(f"__shared__ u32 {shared}[16];")
        k.say(f"{shared}[TID(y) * NTID(x) + TID(x)] = sum; __syncthreads();")
        k.say(f"sum += {shared}[NTID(x) - 1 - TID(x)] * 3;")


WEIGHTS: dict[Step, float] = {
    arithmetic: 3,
    divide: 4,
    floor_divide: 1,
    negative_index: 2,
    strided: 1.5,
    neighbours: 1,
    bounds_check: 3,
    overwrite: 1,
    loop: 3,
    cooperate: 0.7,
}


def steps(k: IndexKernel) -> None:
    for chosen in k.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=k.pick(1, 1, 2)):
        chosen(k)
