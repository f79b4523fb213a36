"""Kernels with a fast path: both versions run, and so do the edges of the test."""

import json
from dataclasses import replace

import pytest

from tests.checker import versioned
from tests.checker.versioned import START, STORE, Versioned
from tests.support.check_modules import edited, module
from tools.checker import Checker
from tools.paths import ROOT

KERNELS = {name: each for name, each in vars(versioned).items() if isinstance(each, Versioned)}


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("trials", [16, 200])
def test_right_versions_agree(name, trials, compare):
    kernel = KERNELS[name]
    for seed in range(12 if trials == 16 else 2):
        comparison = compare(
            kernel.before(), kernel.after(), f"--trials={trials}", f"--seed={seed}"
        )
        assert comparison.verdict == "agree", comparison.report


def test_loop_whose_start_must_follow_its_end_fails_the_test(compare):
    modules = versioned.ROWS.before(), versioned.ROWS.after()
    for seed in range(60):
        comparison = compare(*modules, "--trials=16", f"--seed={seed}")
        assert comparison.verdict == "agree", comparison.report


@pytest.mark.parametrize("name", KERNELS)
def test_seed_gives_the_same_trials_in_each_build(name, compare, is_sanitized):
    if not is_sanitized:
        pytest.skip("needs a second build")
    arguments = KERNELS[name].before(), KERNELS[name].after(), "--trials=16", "--dump"
    assert compare(*arguments).trials == Checker(ROOT / "build")(*arguments).trials


# Each does harm at few inputs, most at a single value.
FAULTS = {
    "one more thread": ("LAST_INDEX", "2147483648", "2147483649"),
    "grid that wraps": (
        "LAST_INDEX",
        "mul.wide.u32 w0, u0, u1",
        "mul.lo.u32 u0, u0, u1; cvt.u64.u32 w0, u0",
    ),
    "one more step": ("STRIDE", "2147483648", "2147483649"),
    "stride left out": ("STRIDE", "add.u64 w2, w1, w0", "max.u64 w2, w1, w0"),
    "divisor's sign left out": ("INDEX_QUOTIENT", "setp.lt.or.s32", "setp.lt.or.u32"),
    "small multiplier": ("INDEX_QUOTIENT", "%a14, %a13, 1", "%a14, %a13, 0"),
    "large multiplier": ("INDEX_QUOTIENT", "%a14, %a13, 1", "%a14, %a13, 2"),
    "short shift": ("INDEX_QUOTIENT", "%r12, 63", "%r12, 62"),
    "shift for one less": ("INDEX_QUOTIENT", "%r10, %r8, 1", "%r10, %r8, 2"),
    "large multiplier for data": ("LOADED_QUOTIENT", "%a14, %a13, 1", "%a14, %a13, 2"),
    "short shift for data": ("LOADED_QUOTIENT", "%r12, 63", "%r12, 62"),
    "product": ("PRODUCT", "4294967295", "4294967296"),
    "larger block": ("SPECIALIZED", "setp.ne.u32 t2", "setp.lt.u32 t2"),
    "neighbour of a value": ("SPECIALIZED", "setp.ne.u32 t1, u4, 0", "setp.gt.u32 t1, u4, 1"),
    "other value": ("SPECIALIZED", "u0, 9600", "u0, 9601"),
    "value left out": ("SPECIALIZED", "u4, u2, u3", "u4, u2, u2"),
    "dividend": ("WIDE", "4294967295", "4294967296"),
    "divisor in constant memory": ("WIDE", "setp.ge.u64", "setp.gt.u64"),
    "end of a loop": ("ROWS", "2147483648", "2147483649"),
    "start of a loop": ("ROWS", "setp.lt.s64 t1, w0, 0", "setp.lt.s64 t1, w0, -2147483649"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_planted_fault_is_caught(name, compare):
    kernel = KERNELS[FAULTS[name][0]].planted(*FAULTS[name][1:])
    for seed in range(3):
        comparison = compare(kernel.before(), kernel.after(), f"--seed={seed}")
        assert comparison.verdict == "differ", comparison.report


def launches_of(kernel, compare):
    """The grid, the block and the integer arguments of each trial that was compared."""
    trials = compare(kernel.before(), kernel.after(), "--dump").trials
    return [
        (trial["grid"][0], trial["block"][0], *numbers(trial["arguments"][2:])) for trial in trials
    ]


def numbers(arguments):
    return [int.from_bytes(bytes.fromhex(text), "little") for text in arguments]


def test_extremes_of_a_tested_input_run(compare):
    totals = {total for _, _, total in launches_of(versioned.WIDE, compare)}
    assert totals >= {0, 1, 2**64 - 1, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63}


def test_both_sides_of_a_sum_run(compare):
    launches = launches_of(versioned.STRIDE, compare)
    assert {n + grid * block for grid, block, n in launches if n > 1000} >= {2**31, 2**31 + 1}
    for limit in (2**31, 2**32):
        assert any(0 < grid * block - limit <= block for grid, block, _ in launches)


def test_neighbours_of_a_specialized_value_run(compare):
    launches = {launch[1:] for launch in launches_of(versioned.SPECIALIZED, compare)}
    for step in (-1, 0, 1):
        assert launches >= {
            (96 + step, 9600, 5611),
            (96, 9600 + step, 5611),
            (96, 9600, 5611 + step),
        }


def test_new_comparison_needs_no_second_version(compare):
    store = "st.global.u32 [out], r1;"
    before = module(f"mad.lo.u32 r0, n, 7, 3; min.u32 r1, r0, 700000002; {store}")
    choice = "setp.lt.u32 p0, n, 100000000; setp.lt.or.u32 p0, r0, 700000002, p0;"
    after = edited(
        before, "min.u32 r1, r0, 700000002;", f"{choice} selp.u32 r1, r0, 700000002, p0;"
    )
    assert compare(before, after).verdict == "agree"
    assert compare(before, edited(after, "100000000", "100000001")).verdict == "differ"


# No square is 2 modulo 4, so the store never runs; only a run shows that.
RARE_STORE = "st.global.u32 [%a1+8], %r7;"
RARE = Versioned(
    "u32 n",
    f"""{START} ld.param.u32 %r6, [n]; {STORE} mul.lo.u32 %r7, %r6, %r6; and.b32 %r8, %r7, 3;
    setp.ne.u32 %p0, %r8, 2; @%p0 bra $END; st.global.u32 [%a1+4], %r8; {RARE_STORE} $END:""",
    versioned.LAST_INDEX.test,
    (versioned.UNSIGNED_INDEX,),
)


def test_faithful_fallback_only_has_to_be_entered(compare):
    record = compare(RARE.before(), RARE.after()).records["k"]
    assert (record["verdict"], record["changed"]) == ("agree", 2)
    assert record["covered"] < record["instructions"]


@pytest.mark.parametrize("where", ["rewrites", "slips"])
@pytest.mark.parametrize("new", ["", RARE_STORE.replace("%r7", "%r8"), f"membar.gl; {RARE_STORE}"])
def test_change_to_either_version_has_to_run(where, new, compare):
    kernel = replace(RARE, **{where: ((RARE_STORE, new),)})
    record = compare(kernel.before(), kernel.after(), "--trials=16").records["k"]
    assert (record["verdict"], record["partial"]) == ("inconclusive", True)


@pytest.mark.parametrize("always", ["setp.gt.u64 t0, w0, 0;", "setp.eq.u64 t0, w0, 0;"])
def test_test_that_goes_one_way_is_inconclusive(always, compare):
    kernel = replace(
        RARE,
        test=f"{versioned.GRID} {always}",
        rewrites=(("st.global.u32 [%a3]", "st.global.b32 [%a3]"),),
    )
    record = compare(kernel.before(), kernel.after(), "--trials=16").records["k"]
    assert (record["verdict"], record["partial"]) == ("inconclusive", True)
    lines = kernel.after().decode().splitlines()
    assert "@t0 bra FALLBACK;" in [lines[line - 1].strip() for line in record["after_unrun"]]


def gated(code):
    """Only one width and one height come to the code, and the test is of another input."""
    return Versioned(
        "u32 width, u32 height, u32 mode",
        f"""{START} ld.param.u32 %r6, [mode]; {STORE} ld.param.u32 %r7, [width];
        ld.param.u32 %r8, [height]; mad.lo.u32 %r9, %r7, 12, 5; setp.ne.u32 %p0, %r9, 120005;
        @%p0 bra $END; add.u32 %r10, %r8, 3; setp.ne.u32 %p1, %r10, 7777; @%p1 bra $END;
        {code} $END:""",
        "ld.param.u32 u0, [mode]; setp.ne.u32 t0, u0, 424242;",
    )


@pytest.mark.parametrize("where", ["rewrites", "slips"])
@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        ("st.global.b32 [%a1+8], %r7;", "agree"),
        ("st.global.u32 [%a1+8], %r8;", "differ"),
        ("", "differ"),
    ],
)
def test_trials_are_steered_within_each_version(where, new, verdict, compare):
    kernel = replace(gated(RARE_STORE), **{where: ((RARE_STORE, new),)})
    assert compare(kernel.before(), kernel.after()).verdict == verdict


def test_fallback_is_checked_where_no_launch_takes_it(compare):
    """A negative size fails the test, and then nothing is stored."""
    clamped = "max.s32 %r0, %r0, 0; setp.ge"
    kernel = replace(
        versioned.LAST_INDEX,
        body=versioned.LAST_INDEX.body.replace("setp.ge", clamped),
        test="ld.param.u32 u0, [n]; setp.lt.s32 t0, u0, 0;",
    )
    right = replace(kernel, slips=(versioned.UNSIGNED_INDEX,))
    assert compare(right.before(), right.after()).verdict == "agree"
    # No launch can tell, so this is no difference.
    wrong = replace(kernel, slips=(("%r0, 4", "%r0, 8"),))
    assert compare(wrong.before(), wrong.after()).verdict == "inconclusive"


def test_fallback_may_rely_on_the_test(compare):
    kernel = replace(
        gated(""),
        body=f"{START} ld.param.u32 %r7, [mode]; shr.u32 %r6, %r7, 31; {STORE}",
        test="ld.param.u32 u0, [mode]; setp.lt.s32 t0, u0, 0;",
        rewrites=(("shr.u32 %r6, %r7, 31", "mov.u32 %r6, 0"),),
        slips=(("shr.u32 %r6, %r7, 31", "mov.u32 %r6, 1"),),
    )
    assert compare(kernel.before(), kernel.after()).verdict == "agree"


FIRST_STORE = "st.volatile.global.u32 [%a0], %r6;"
SECOND_STORE = "st.volatile.global.u32 [%a0+4], %r6;"
ORDERED = Versioned(
    "u32 n",
    f"""{START} ld.param.u32 %r7, [n]; mov.u32 %r8, tile; mad.lo.u32 %r10, %r4, 4, %r8;
    st.shared.u32 [%r10], %r7; bar.sync 0; ld.shared.u32 %r6, [tile]; {STORE} membar.gl;
    setp.ne.u32 %p0, %r0, 0; @%p0 bra $END; {FIRST_STORE} {SECOND_STORE} $END:""",
    "ld.param.u32 u0, [n]; setp.lt.s32 t0, u0, 0;",
    (("[%r10], %r7", "[%r10+0], %r7"), ("ld.shared.u32", "ld.shared.b32")),
    declarations=".shared .align 4 .b8 tile[4096];",
)


def test_order_is_kept_by_both_versions(compare):
    assert compare(ORDERED.before(), ORDERED.after(), "--trials=16").verdict == "agree"


@pytest.mark.parametrize("where", ["rewrites", "slips"])
@pytest.mark.parametrize(
    "change",
    [
        ("bar.sync 0;", ""),
        ("membar.gl", "membar.cta"),
        (f"{FIRST_STORE} {SECOND_STORE}", f"{SECOND_STORE} {FIRST_STORE}"),
    ],
)
def test_order_is_compared_in_each_version(where, change, compare):
    kernel = replace(ORDERED, **{where: (change,)})
    assert compare(kernel.before(), kernel.after(), "--trials=16").verdict == "differ"


@pytest.mark.parametrize(
    ("joint", "verdict"),
    [
        ("setp.eq.u32 t2, u0, 0; or.pred t0, t1, t2;", "agree"),
        ("setp.eq.or.u32 t0, u0, 0, t1;", "agree"),
        ("setp.eq.u32 t2, u0, 0; setp.lt.or.u32 t0, u1, 5, t2;", "agree"),
        ("setp.ne.u32 t2, u0, 0; and.pred t3, t2, t1; not.pred t0, t3;", "agree"),
        ("setp.ne.and.u32 t3, u0, 0, !t1; not.pred t0, t3;", "agree"),
        ("setp.ne.u32 t2, u0, 0; or.pred t0, t1, t2;", "differ"),
        ("setp.eq.u32 t2, u0, 0; and.pred t0, t1, t2;", "differ"),
    ],
)
def test_test_may_divide_by_a_zero_that_it_refuses(joint, verdict, compare):
    kernel = Versioned(
        "u32 n",
        f"{START} ld.param.u32 %r6, [n]; {STORE}",
        f"ld.param.u32 u0, [n]; div.u32 u1, 1000, u0; setp.lt.u32 t1, u1, 5; {joint}",
    )
    assert compare(kernel.before(), kernel.after(), "--trials=16").verdict == verdict


def test_branch_that_both_modules_have_is_no_test(compare):
    arms = "@p0 bra ELSE; add.u32 r0, n, 1; st.global.u32 [out], r0; ret; ELSE: sub.u32 r0, n, 2;"
    before = module(f"setp.lt.u32 p0, n, 3; {arms} st.global.u32 [out], r0;")
    record = compare(before, before.replace(b".u32 r0", b".s32 r0").replace(b".u32 [", b".s32 ["))
    assert (record.verdict, record.records["k"]["changed"]) == ("agree", 8)


def launched(run_program, folder, kernel, after, total):
    buffers = "buffer a u32 1\nbuffer b u32 1\narg ptr a\narg ptr b"
    (folder / "k.launch").write_text(f"version 1\nkernel k\n{buffers}\narg s32 {total}\n")
    (folder / "a.ptx").write_bytes(kernel.before())
    (folder / "b.ptx").write_bytes(after)
    flags = "--json", "--counts", "--launch=k.launch"
    return json.loads(run_program("ptxopt-check", *flags, "a.ptx", "b.ptx", cwd=folder).stdout)


def test_launch_file_is_judged_by_the_fast_path(run_program, tmp_path):
    kernel = replace(RARE, test="ld.param.u32 u0, [n]; setp.lt.s32 t0, u0, 0;")

    def check(after, total):
        return launched(run_program, tmp_path, kernel, after, total)

    assert check(kernel.after(), 5)["verdict"] == "agree"
    assert check(kernel.after(), -5)["verdict"] == "inconclusive"
    assert check(kernel.after(traps=True), 5)["verdict"] == "agree"
    trapped = check(kernel.after(traps=True), -5)
    assert (trapped["verdict"], trapped["reason"]) == (
        "differ",
        "the second module faults: the kernel traps",
    )
    changed = check(replace(kernel, slips=(versioned.UNSIGNED_INDEX,)).after(), 5)
    assert (changed["verdict"], changed["trials"]["compared"]) == ("agree", 1)
    assert changed["after"] == check(kernel.after(), 5)["after"]
    wrong = replace(kernel, slips=(("[%a3], %r6", "[%a3], %r1"),))
    assert check(wrong.after(), 5)["verdict"] == "inconclusive"


def test_made_up_trials_reach_the_trap(compare):
    assert compare(RARE.before(), RARE.after(traps=True)).verdict == "differ"
