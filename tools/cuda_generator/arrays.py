"""The shapes of tools/generator/arrays.py as source."""

from collections.abc import Callable
from random import Random

from tools.cuda_generator import objects, sources
from tools.cuda_generator.kernel import LINKAGES, Argument, Kernel
from tools.cuda_generator.promises import Trait

ELEMENTS = ("u32", "u32", "u32", "int", "u64", "i64", "u16", "short", "u8", "signed char")


def _value(k: Kernel) -> str:
    return f"(sum * {k.random.randrange(3, 1 << 20)}u >> {k.random.randrange(5)})"


def _index(k: Kernel, count: int, source: str = "") -> str:
    """Below `count`, by a mask, a remainder or a choice, or with no bound that can be seen."""
    if not source and k.chance(0.2):
        return k.number(k.random.randrange(count)).text
    source = source or f"(sum >> {k.random.randrange(8)})"
    stride = k.pick(1, 1, 2, 3) if count > 3 else 1
    offset = k.random.randrange(stride)
    places = (count - offset - 1) // stride + 1
    place = k.pick(
        f"{source} % {places}",
        f"(u8){source} % {places}",
        f"(int)({source} & 4095) % {places}",
        f"{source} & {(1 << places.bit_length() - 1) - 1}",
        f"{source} % 16 < {places} ? {source} % 16 : 0",
    )
    return f"({place}) * {stride} + {offset}"


def _observe(k: Kernel, element: str) -> None:
    k.observe(f"(u32)((u64){element} * 0x100000003 >> 16)")


def _touch(k: Kernel, element: str, count: int) -> None:
    """Reads or writes `element`, which has `{}` for an index."""

    def access(index: str) -> None:
        if k.chance(0.4):
            k.say(f"{element.format(index)} {k.pick('=', '^=')} {_value(k)};")
        else:
            _observe(k, element.format(index))

    way = k.random.random()
    if way < 0.2:
        trips = k.pick(str(count), k.number(count, "int").text)
        with k.block(f"{k.pick('', 'ROLLED ')}for (int i = 0; i < {trips}; i++)"):
            access(k.pick("i", f"{count - 1} - i", _index(k, count, "(sum + i)")))
    elif way < 0.4:
        index = k.let("int", f"(int)(sum % {count + 3}) - 1")
        with k.block(f"if ({index} >= 0 && {index} < {count})"):
            access(index)
    else:
        access(_index(k, count))


def _array(k: Kernel, element: str, count: int) -> str:
    name = k.fresh("l")
    listed = ", ".join(f"({element}){_value(k)}" for _ in range(count))
    k.say(f"{element} {name}[{count}] = {{{listed}}};")
    return name


def _computed(k: Kernel) -> None:
    count = k.pick(2, 3, 4, 4, 6, 8)
    name = _array(k, k.pick(*ELEMENTS), count)
    for _ in range(k.pick(1, 1, 2)):
        _touch(k, f"{name}[{{}}]", count)
    _observe(k, f"{name}[{_index(k, count)}]")


def _struct(k: Kernel) -> tuple[str, list[str]]:
    """A type with fields of mixed width, and their types."""
    name, fields = k.fresh("S"), [k.pick(*ELEMENTS) for _ in range(k.pick(2, 3))]
    members = " ".join(f"{field} m{n};" for n, field in enumerate(fields))
    k.definitions.append(f"struct {name} {{ {members} }};")
    return name, fields


def _filled(k: Kernel, fields: list[str]) -> str:
    return f"{{{', '.join(f'({field}){_value(k)}' for field in fields)}}}"


def _structs(k: Kernel) -> None:
    (struct, fields), name, count = _struct(k), k.fresh("l"), k.pick(2, 2, 3)
    k.say(f"{struct} {name}[{count}] = {{{', '.join(_filled(k, fields) for _ in range(count))}}};")
    _touch(k, f"{name}[{{}}].m{k.random.randrange(len(fields))}", count)
    chosen = k.let(struct, f"{name}[{_index(k, count)}]")
    for n in range(len(fields)):
        _observe(k, f"{chosen}.m{n}")


def _union(k: Kernel) -> None:
    name = k.fresh("l")
    k.say(f"Bits {name};", f"{name}.wide = {_value(k)} * 0x9E3779B97F4A7C15;")
    for _ in range(2):
        member, count = k.pick(("words", 2), ("halves", 4), ("bytes", 8))
        _touch(k, f"{name}.{member}[{{}}]", count)
    _observe(k, f"{name}.wide")


def _define(k: Kernel, result: str, formals: str, *lines: str) -> str:
    """A `$` in its lines is its own name."""
    name = k.fresh("f")
    body = [f"    {line}".replace("$", name) for line in lines]
    k.definitions += [f"{k.pick(*LINKAGES[1:])} {result} {name}({formals}) {{", *body, "}"]
    return name


def _out_parameters(k: Kernel) -> None:
    k.traits.add(Trait.WINDOW_POINTER)
    element, count = k.pick(*ELEMENTS), k.pick(2, 4)
    array, other = _array(k, element, count), k.let("u32", "sum")
    lines = (f"to[{_index(k, count, 'sum')}] = {_value(k)};", "if (sum & 4) return;", "also += 9;")
    helper = _define(k, "void", f"{element} *to, u32 &also, u32 sum", *lines)
    for _ in range(k.pick(1, 2)):
        k.say(f"{helper}({array}, {other}, sum);")
        k.observe(other)
    _observe(k, f"{array}[{_index(k, count)}]")


def _view(k: Kernel) -> None:
    k.traits.add(Trait.WINDOW_POINTER)
    view = k.let("View", f"{{{_array(k, 'u32', 4)}, {{2, 1}}}}")
    place = "view.data[(sum & 1) * view.strides[0] + (sum >> 1 & 1) * view.strides[1]]"
    formals = f"{k.pick('View', 'const View &')} view, u32 sum"
    helper = _define(k, "u32", formals, f"return {place}{k.pick('', ' += 5')};")
    for _ in range(2):
        k.observe(f"{helper}({view}, sum)")


def _by_value(k: Kernel) -> None:
    (given, inputs), (result, outputs) = _struct(k), _struct(k)
    lines = [f"sum = sum * 33 + (u32)given.m{n};" for n in range(len(inputs))]
    lines += [f"if (sum & 2) return {_filled(k, outputs)};"] * k.chance(0.3)
    helper = _define(k, result, f"{given} given, u32 sum", *lines, f"return {_filled(k, outputs)};")
    name = k.let(result, f"{helper}({_filled(k, inputs)}, {k.pick('sum', '7')})")
    for n in range(len(outputs)):
        _observe(k, f"{name}.m{n}")


def _sparse(k: Kernel) -> None:
    """An array that stays in memory, between others that need not."""
    k.pick(_computed, _union)(k)
    name, count = k.fresh("l"), 48
    k.say(f"u32 {name}[{count}];", f"ROLLED for (int i = 0; i < {count}; i++) {name}[i] = sum ^ i;")
    if k.chance(0.5):
        k.traits.add(Trait.WINDOW_POINTER)
        lines = ("to[depth] += 3;", "return depth ? $(to, depth - 1) * 3 % 1001 : to[0];")
        helper = _define(k, "u32", "u32 *to, u32 depth", *lines)
        k.observe(f"{helper}({name}, sum & 3)")
    _touch(k, f"{name}[{{}}]", count)
    _observe(k, f"{name}[{_index(k, count)}]")
    _computed(k)


def _table(k: Kernel) -> None:
    element, count = k.pick("u32", "u32", "u64", "u16"), k.pick(8, 12, 40)
    numbers = objects.literals(k, count)
    listed = f"{{{', '.join(numbers)}}}"
    if k.chance(0.5):
        name = k.fresh("table")
        k.definitions.append(f"__constant__ {element} {name}[{count}] = {listed};")
    else:
        struct, launch = k.fresh("S"), " ".join(f"{element} {number}" for number in numbers)
        k.definitions.append(f"struct {struct} {{ {element} at[{count}]; }};")
        name = k.parameter(struct, "a", Argument(launch, f"{{{listed}}}")) + ".at"
    for _ in range(k.pick(1, 2)):
        _observe(k, f"{name}[{_index(k, count, '(sum + THREAD)')}]")


WEIGHTS: dict[Callable[[Kernel], None], float] = {
    _computed: 3,
    _structs: 2,
    _union: 1,
    _out_parameters: 2,
    _view: 1,
    _by_value: 1.5,
    _sparse: 1.5,
    _table: 2.5,
}


def generate(seed: int) -> Kernel:
    random = Random(f"arrays {seed}")
    k = Kernel(seed, random, 2, ("global", "local"))
    out = k.parameter("u32 *", "out", objects.new_buffer(k).argument)
    k.prologue.append(f"u32 t = THREAD, sum = {k.number(random.getrandbits(16), 'u32').text} + t;")
    while k.length < sources.ENOUGH_LINES:
        (step,) = random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        with k.block(k.pick("", "", "", "if (sum & 6)", "ROLLED for (int j = 0; j < 2; j++)")):
            step(k)
    k.say(f"{out}[t] = sum;")
    return k
