"""The executor's arithmetic, against Python's integers and exact fractions."""

import math
import operator
import random
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import pytest

COUNT = 256
FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
ROUNDINGS = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}


def width(kind):
    return int(re.search(r"\d+", kind)[0])


def decode(bits, kind):
    """An int, a Fraction, or a float for an infinity or a NaN."""
    size = width(kind)
    if kind not in FORMATS:
        return bits - (bits >> (size - 1) << size) if kind[0] == "s" else bits
    exponent_bits, fraction_bits = FORMATS[kind]
    exponent, fraction = divmod(bits % 2 ** (size - 1), 2**fraction_bits)
    sign = -1 if bits >> (size - 1) else 1
    if exponent == 2**exponent_bits - 1:
        return math.nan if fraction else sign * math.inf
    scale = Fraction(2) ** (max(exponent, 1) - 2 ** (exponent_bits - 1) + 1 - fraction_bits)
    return sign * (fraction + (2**fraction_bits if exponent else 0)) * scale


def rounded(exact, kind, mode):
    if isinstance(exact, float) or exact == 0:
        return exact
    exponent_bits, fraction_bits = FORMATS[kind]
    top = 2 ** (exponent_bits - 1) - 1
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - top) - fraction_bits)
    result = ROUNDINGS[mode](exact / unit) * unit
    greatest = (2 - Fraction(1, 2**fraction_bits)) * 2**top
    if abs(result) <= greatest:
        return result
    is_infinite = mode in {"rn", "rp" if exact > 0 else "rm"}
    return (1 if exact > 0 else -1) * (math.inf if is_infinite else greatest)


def samples(kind, generator):
    size = width(kind)
    edges = [0, 1, 2, 2**size - 1, 2 ** (size - 1), 2 ** (size - 1) - 1, 2 ** (size - 1) + 1]
    if kind in FORMATS:
        exponent_bits, fraction_bits = FORMATS[kind]
        infinity = (2**exponent_bits - 1) << fraction_bits
        one = (2 ** (exponent_bits - 1) - 1) << fraction_bits
        edges += [infinity, infinity - 1, infinity + 2 ** (size - 1), one, 2**fraction_bits]
    for _ in range(COUNT):
        if kind in FORMATS:  # Close exponents, and short fractions that give ties.
            near = one + generator.randrange(-4 << fraction_bits, 12 << fraction_bits)
            shift = generator.randrange(fraction_bits)
            usual = (near >> shift << shift) + (generator.getrandbits(1) << (size - 1))
        else:
            usual = generator.randrange(70)
        yield generator.choice([generator.choice(edges), generator.getrandbits(size), usual, usual])


@dataclass
class Case:
    """`code` reads a, b, c and e, and writes d. `expected` returns None where it says nothing."""

    code: str
    kinds: list[str]  # the result's, then the sources'
    expected: object


def simple(mnemonic, kinds, expected):
    kinds = kinds.split()
    return Case(f"{mnemonic} {', '.join('dabce'[: len(kinds)])};", kinds, expected)


def clamp(number, kind):
    low = -(2 ** (width(kind) - 1)) if kind[0] == "s" else 0
    return max(low, min(number, low + 2 ** width(kind) - 1))


def field(a, position, length, kind):
    position, length = position % 256, length % 256
    bits = (a >> position) % 2**length
    return decode(bits, f"{kind[0]}{length}") if length else 0


def inserted(a, b, position, length):
    mask = (2 ** (length % 256) - 1) << position % 256
    return b & ~mask | (a << position % 256) & mask


def permuted(a, b, c):
    data = (b << 32 | a).to_bytes(8, "little")
    selectors = [c >> 4 * i & 15 for i in range(4)]
    chosen = [255 * (data[s & 7] >> 7) if s & 8 else data[s] for s in selectors]
    return int.from_bytes(bytes(chosen), "little")


def lanes(number, kind):
    return [decode(number >> at & 2 ** width(kind) - 1, kind) for at in range(0, 32, width(kind))]


def by_lane(function, kind):
    def expected(a, b, *_):
        parts = map(function, lanes(a, kind), lanes(b, kind))
        return sum(part % 2 ** width(kind) << i * width(kind) for i, part in enumerate(parts))

    return expected


def quotient(a, b):
    return math.trunc(Fraction(a, b)) if b else None


def cases_of_integer(t):
    size = width(t)
    two, three = f"{t} {t} {t}", f"{t} {t} {t} {t}"
    for name, function in {
        "add": operator.add,
        "sub": operator.sub,
        "mul.lo": operator.mul,
        "mul.hi": lambda a, b: a * b >> size,
        "div": quotient,
        "rem": lambda a, b: a - b * quotient(a, b) if b else None,
        "min": min,
        "max": max,
    }.items():
        yield simple(f"{name}.{t}", two, function)
    yield simple(f"mad.hi.{t}", three, lambda a, b, c: (a * b >> size) + c)
    yield simple(f"sad.{t}", three, lambda a, b, c: abs(a - b) + c)
    yield simple(f"shr.{t}", f"{t} {t} u32", lambda a, b: a >> min(b, 64))
    yield simple(f"shl.b{size}", f"{t} {t} u32", lambda a, b: a << min(b, 64))
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        test = getattr(operator, name)
        yield simple(f"set.{name}.u32.{t}", f"u32 {t} {t}", lambda a, b, test=test: -test(a, b))
    for to in ("u16", "s16", "u32", "s32", "u64", "s64"):
        yield simple(f"cvt.{to}.{t}", f"{to} {t}", lambda a: a)
        yield simple(f"cvt.sat.{to}.{t}", f"{to} {t}", lambda a, to=to: clamp(a, to))
    if size < 64:
        wide = f"{t[0]}{2 * size}"
        yield simple(f"mad.wide.{t}", f"{wide} {t} {t} {wide}", lambda a, b, c: a * b + c)
    if size > 16:
        yield simple(f"bfe.{t}", f"{t} {t} u32 u32", lambda a, b, c: field(a, b, c, t))
        yield simple(f"bfind.{t}", f"u32 {t}", lambda a: max(a, ~a).bit_length() - 1)


def cases_of_bits(size):
    t = f"b{size}"
    yield simple(f"popc.{t}", f"u32 {t}", int.bit_count)
    yield simple(f"clz.{t}", f"u32 {t}", lambda a: size - a.bit_length())
    yield simple(f"brev.{t}", f"{t} {t}", lambda a: int(f"{a:0{size}b}"[::-1], 2))
    yield simple(f"bfi.{t}", f"{t} {t} {t} u32 u32", inserted)
    u, kinds = f"u{size}", [t] * 4
    yield Case(f"add.cc.{u} d, a, b; addc.{u} d, c, 0;", kinds, lambda a, b, c: c + (a + b >> size))
    yield Case(f"sub.cc.{u} d, a, b; subc.{u} d, c, 0;", kinds, lambda a, b, c: c - (a < b))
    code = f"mad.lo.cc.{u} d, a, b, c; madc.hi.{u} d, a, b, 0;"
    yield Case(code, kinds, lambda a, b, c: a * b + c >> size)


def cases_of_words():
    words = "u32 u32 u32 u32"
    yield simple("prmt.b32", words, permuted)
    yield simple("prmt.b32.f4e", words, lambda a, b, c: (b << 32 | a) >> 8 * (c & 3))
    yield simple("shf.l.wrap.b32", words, lambda a, b, c: (b << 32 | a) << c % 32 >> 32)
    yield simple("shf.r.clamp.b32", words, lambda a, b, c: (b << 32 | a) >> min(c, 32))
    yield Case("lop3.b32 d, a, b, c, 0xca;", words.split(), lambda a, b, c: a & b | ~a & c)
    yield simple("add.sat.s32", "s32 s32 s32", lambda a, b: clamp(a + b, "s32"))
    yield simple("mul24.hi.u32", "u32 u32 u32", lambda a, b: a % 2**24 * (b % 2**24) >> 16)
    yield simple("slct.u32.s32", "u32 u32 u32 s32", lambda a, b, c: a if c >= 0 else b)
    yield simple("szext.wrap.s32", "u32 u32 u32", lambda a, b: field(a, 0, b % 32, "s32"))
    yield simple("bmsk.clamp.b32", "u32 u32 u32", lambda a, b: 2 ** min(b, 32) - 1 << min(a, 32))
    yield simple("max.s16x2", "u32 u32 u32", by_lane(max, "s16"))
    yield simple("vmin2.s32.s32.s32", words, by_lane(min, "s16"))
    yield simple("vadd4.u32.u32.u32.sat", words, by_lane(lambda a, b: min(a + b, 255), "u8"))
    yield simple("vset4.u32.u32.lt", words, by_lane(operator.lt, "u8"))
    yield simple("vabsdiff.s32.s32.s32.add", "s32 s32 s32 s32", lambda a, b, c: abs(a - b) + c)
    yield simple(
        "dp4a.u32.s32",
        words,
        lambda a, b, c: c + sum(map(operator.mul, lanes(a, "u8"), lanes(b, "s8"))),
    )


def exactly(function, kind, mode):
    def expected(*numbers):
        if any(isinstance(number, float) for number in numbers):
            return None
        try:
            return rounded(Fraction(function(*numbers)), kind, mode)
        except (ZeroDivisionError, ValueError):
            return None

    return expected


def root(a):
    """Close enough, and never a tie unless it is exact."""
    scaled = int(a * 4**1200)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole * whole != scaled), 2**1201)


def to_integer(a, to, source, mode):
    if a != a:
        return 2 ** (width(to) - 1) if 64 in {width(to), width(source)} else 0
    return clamp(a if isinstance(a, float) else ROUNDINGS[mode](a), to)


def cases_of_float(t, mode):
    functions = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
    functions |= {"div": operator.truediv} if width(t) > 16 else {}
    if width(t) > 16 or mode == "rn":
        for name, function in functions.items():
            yield simple(f"{name}.{mode}.{t}", f"{t} {t} {t}", exactly(function, t, mode))
        fused = exactly(lambda a, b, c: a * b + c, t, mode)
        yield simple(f"fma.{mode}.{t}", f"{t} {t} {t} {t}", fused)
    if width(t) > 16:
        yield simple(f"sqrt.{mode}.{t}", f"{t} {t}", exactly(root, t, mode))
    for source in ("s32", "u64", "s64", *(each for each in FORMATS if width(each) > width(t))):
        yield simple(f"cvt.{mode}.{t}.{source}", f"{t} {source}", exactly(lambda a: a, t, mode))
    yield simple(f"cvt.{mode}i.{t}.{t}", f"{t} {t}", exactly(ROUNDINGS[mode], t, mode))
    for to in ("u16", "s32", "u32", "s64", "u64"):
        yield simple(
            f"cvt.{mode}i.{to}.{t}", f"{to} {t}", lambda a, to=to: to_integer(a, to, t, mode)
        )


def flushed(a):
    return 0 if abs(a) < Fraction(1, 2**126) else a


def cases_of_special_values():
    for name, t in product(("eq", "ne", "lt", "le", "gt", "ge"), FORMATS):
        test = getattr(operator, name)
        for suffix in ("", "u"):
            yield Case(
                f"setp.{name}{suffix}.{t} p, a, b; selp.u32 d, 1, 0, p;",
                ["u32", t, t],
                lambda a, b, test=test, u=suffix: bool(u) if a != a or b != b else test(a, b),
            )
    floats = "f32 f32 f32"
    yield simple("min.f32", floats, lambda a, b: b if a != a else a if b != b else min(a, b))
    yield simple("max.NaN.f32", floats, lambda a, b: math.nan if a != a or b != b else max(a, b))
    add = exactly(lambda a, b: flushed(flushed(a) + flushed(b)), "f32", "rn")
    yield simple("add.ftz.f32", floats, add)
    yield simple("cvt.sat.f32.f32", "f32 f32", lambda a: 0 if a != a else max(0, min(a, 1)))
    for half, mode in product(("f16", "bf16"), ("rn", "rm")):
        for name, function in {"add": operator.add, "sub": operator.sub}.items():
            kinds = f"f32 {half} f32"
            yield simple(f"{name}.{mode}.f32.{half}", kinds, exactly(function, "f32", mode))
        fused = exactly(lambda a, b, c: a * b + c, "f32", mode)
        yield simple(f"fma.{mode}.f32.{half}", f"f32 {half} {half} f32", fused)
    yield simple("cvt.f32.f16", "f32 f16", lambda a: a)
    yield simple("cvt.ftz.f64.f32", "f64 f32", flushed)
    code = "cvt.rn.f16x2.f32 r, a, b; add.f16x2 r, r, r; mov.b32 {h, d}, r;"
    doubled = exactly(
        lambda a, _: 2 * min(max(rounded(a, "f16", "rn"), -70000), 70000), "f16", "rn"
    )
    yield Case(code, ["f16", "f32", "f32"], doubled)


GROUPS = {
    **{t: cases_of_integer(t) for t in ("u16", "s16", "u32", "s32", "u64", "s64")},
    **{f"b{size}": cases_of_bits(size) for size in (32, 64)},
    **{f"{t}.{mode}": cases_of_float(t, mode) for t in FORMATS for mode in ROUNDINGS},
    "words": cases_of_words(),
    "special": cases_of_special_values(),
}


def kernel(name, case):
    """Thread i works on slot i of each of the buffers, which all have 8 bytes a slot."""
    registers = list(zip("dabce", map(width, case.kinds), strict=False))
    lines = [".reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 at; mov.u32 r, %tid.x;"]
    for register, size in registers[::-1]:
        lines += [f".reg .b{size} {register}; ld.param.u64 at, [{register}_];"]
        lines += [f"mad.wide.u32 at, r, 8, at; ld.b{size} {register}, [at];"]
    lines += [case.code, f"st.b{registers[0][1]} [at], d;"]
    parameters = ", ".join(f".param .u64 {register}_" for register, _ in registers)
    return "\n".join([f".entry {name}({parameters}) {{", *lines, "}"])


@pytest.mark.parametrize("group", GROUPS)
def test_results_are_exact(group, compare, tmp_path):
    cases, generator = list(GROUPS[group]), random.Random(group)
    columns = [[list(samples(kind, generator)) for kind in case.kinds] for case in cases]
    module = [".version 8.3 .target sm_90 .address_size 64"]
    launches = ["version 1", f"block {COUNT}"]
    for i, case in enumerate(cases):
        module.append(kernel(f"k{i}", case))
        launches.append(f"kernel k{i}")
        for name, column in zip("dabce", columns[i], strict=False):
            launches += [f"buffer {name} u64[{COUNT}] {' '.join(map(str, column))}"]
            launches += [f"arg ptr {name}"]
    (tmp_path / "launches").write_text("\n".join(launches))
    ptx = "\n".join(module).encode()
    comparison = compare(ptx, ptx, f"--launch={tmp_path / 'launches'}", "--dump")
    assert comparison.verdict == "agree", comparison.records

    for case, (_, *sources), trial in zip(cases, columns, comparison.trials, strict=True):
        kind, checked = case.kinds[0], 0
        texts = "".join(text for _, text in trial["written"])
        results = re.findall("." * (width(kind) // 4), texts)
        for result, *row in zip(results, *sources, strict=True):
            expected = case.expected(*map(decode, row, case.kinds[1:]))
            if expected is None:
                continue
            actual = decode(int.from_bytes(bytes.fromhex(result), "little"), kind)
            if kind not in FORMATS:
                expected = decode(expected % 2 ** width(kind), kind)
            both_nan = actual != actual and expected != expected
            assert actual == expected or both_nan, (case.code, [hex(each) for each in row])
            checked += 1
        assert checked > COUNT / 4, case.code
