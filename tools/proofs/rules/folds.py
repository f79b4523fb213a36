"""fold-ranges, and --specialize."""

from collections.abc import Iterator
from itertools import product

from tools.proofs.rule import O2, Rule

ORDERS = ("lt", "le", "gt", "ge", "eq", "ne")
FLOOR = """div.s32 %q, %i, %a; rem.s32 %r, %i, %a; xor.b32 %signs, %r, %a;
    setp.lt.s32 %pdiffer, %signs, 0; setp.ne.s32 %pinexact, %r, 0; and.pred %p, %pdiffer, %pinexact;
    selp.b32 %fix, -1, 0, %p; add.s32 %floor, %q, %fix; keep %floor;"""


def _compared(type_: str, left: str, right: str) -> str:
    """Every comparison of the two. Each result is a word, which makes no more paths."""
    return "".join(
        f"setp.{test}.{type_} %p{test}, {left}, {right}; selp.b32 %{test}, 5, 9, %p{test};"
        f"keep %{test};"
        for test in ORDERS
    )


def _negative_indices() -> Iterator[Rule]:
    for bits, x, length, y in ((32, "%i", "%n", "%y"), (64, "%I", "%N", "%Y")):
        mask = f"shr.s{bits} {y}, {x}, {bits - 1}; and.b{bits} {y}, {y}, {length};"
        yield Rule(f"sign-mask-{bits}", f"{mask} add.s{bits} {y}, {y}, {x}; keep {y};", "shr.s")
        test = f"setp.lt.s{bits} %p, {x}, 0; add.s{bits} {y}, {x}, {length};"
        yield Rule(
            f"sign-select-{bits}", f"{test} selp.b{bits} {y}, {y}, {x}, %p; keep {y};", "selp"
        )
    yield Rule("sign-mask-too-low", "shr.s32 %y, %i, 30; and.b32 %y, %y, %n; keep %y;")
    yield Rule("sign-bit", "and.b32 %y, %i, -2147483648; keep %y;", "and")
    yield Rule("floor-division", FLOOR, "xor|selp")
    sign = "shr.s32 %y, %x, 31; keep %y;"
    rest = "and.b32 %m, %a, -32; sub.s32 %x, %a, %m;"
    yield Rule("floor-division-by-a-mask", rest + sign, "shr", O2)
    yield Rule("mask-of-another", rest.replace("%m, %a", "%m, %b") + sign, "", O2)
    tick = "setp.gt.s32 %p, %i, 0; selp.b32 %less, -1, 0, %p; add.s32 %x, %i, %less;"
    yield Rule("countdown", tick + sign, "shr")
    yield Rule("countdown-past-zero", tick.replace("gt", "ge") + sign)


def _comparisons() -> Iterator[Rule]:
    for bound, sign in product((-1, 0, 1, 1022, 1023, 1024), "su"):
        gone = "setp" if bound in (-1, 1024) else ""
        yield Rule(
            f"tid-against-{bound}.{sign}32", _compared(f"{sign}32", "%t", str(bound)), gone, O2
        )
    for test, earlier, later in product(ORDERS, "su", "su"):
        branch = f"setp.{test}.{earlier}32 %p, %a, %b; @!%p ret;"
        body = branch + _compared(f"{later}32", "%a", "%b") + _compared(f"{later}32", "%b", "%a")
        gone = f"setp.* %p{test}, %a" if earlier == later else ""
        yield Rule(f"after-{test}.{earlier}32-in-{later}32", body, gone, O2)
    yield Rule("index-against-zero", _compared("s32", "%i", "0"), "setp.lt")


def _identities() -> Iterator[Rule]:
    names = ("add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32", "xor.b32", "min.u32")
    for name in (*names, "max.s32", "div.u32", "rem.u32", "div.s32", "rem.s32"):
        pairs = [pair for c in (0, 1, -1) for pair in (f"%a, {c}", f"{c}, %a")]
        pairs = [pair for pair in pairs if name[:3] not in ("div", "rem") or pair != "%a, 0"]
        body = "".join(f"{name} %x{n}, {pair}; keep %x{n};" for n, pair in enumerate(pairs))
        yield Rule(f"identities-of-{name}", body)
    for name, constants in (
        ("and.b32", (511, 1022, 1023, 1024, -1024)),
        ("shr.s32", (0, 9, 10)),
        ("min.s32", (0, 1, 1022, 1023)),
        ("max.u32", (0, 1, 1022, 1023)),
        ("rem.u32", (1023, 1024)),
        ("div.u32", (1023, 1024)),
    ):
        body = "".join(f"{name} %x{n}, %t, {c}; keep %x{n};" for n, c in enumerate(constants))
        yield Rule(f"tid-through-{name}", body)


def _logic() -> Iterator[Rule]:
    for name, bound in product(("and", "or"), (0, 1024)):
        body = f"""setp.lt.u32 %pknown, %t, {bound}; setp.lt.u32 %popen, %a, %b;
            {name}.pred %p, %pknown, %popen; keep %p; not.pred %pnot, %pknown;
            {name}.pred %pother, %popen, %pnot; keep %pother;"""
        yield Rule(f"{name}-with-tid-below-{bound}", body, rf"{name}\.pred", O2)


def _specialized() -> Iterator[Rule]:
    def known(entries: str) -> tuple[str, ...]:
        return (f"--specialize=rule:{entries}",)

    body = "div.u32 %q, %i, %a; keep %q;"
    yield Rule("known-divisor", body, r"ld.param.u32", known("0=96"), ordinary={"a": 96})
    body = "mul.lo.s64 %X, %I, %A; keep %X;"
    yield Rule("known-wide-value", body, r"ld.* %A", known("4=12"), ordinary={"A": 12})
    yield Rule("known-block", "keep %i;", "%ntid", known("block=4"))
    body = "setp.lt.u32 %p, %t, 4; keep %p; setp.lt.u32 %plast, %t, 3; keep %plast;"
    yield Rule("tid-in-known-block", body, "setp.*%p,", known("block=4"))
    yield Rule("known-grid", "keep %grid;", "%nctaid", known("grid=3"))
    body = "mad.lo.s32 %x, %a, %t, %b; add.s32 %x, %x, %c; keep %x;"
    values = {"a": 0, "b": 7, "c": 2**32 - 1}
    yield Rule("known-values", body, "mad", known("0=0,1=7,2=4294967295"), ordinary=values)


RULES = [*_negative_indices(), *_comparisons(), *_identities(), *_logic(), *_specialized()]
