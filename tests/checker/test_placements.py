"""Where ptxopt-check puts buffers, and what that shows of tests of overlap and of alignment."""

import pytest

from tests.support.check_modules import edited, module

SEEDS = range(4)
PROMISE = "--assume=same-or-disjoint"
INDEX = "mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mad.lo.u32 i, r0, r1, i;"


def scale(load):
    """out[i] = 3 * in[i], below n."""
    return f"""{INDEX} setp.ge.u32 p0, i, n; @p0 ret;
mad.wide.u32 a0, i, 4, in; mad.wide.u32 a1, i, 4, out;
{load}.u32 r2, [a0];
mul.lo.u32 r2, r2, 3;
st.global.u32 [a1], r2;
ret;"""


def versioned(test, fast, slow):
    return f"{test}\n@p3 bra slow;\n{fast}\nslow:\n{slow}"


APART = """mul.wide.u32 a2, n, 4; add.u64 a0, in, a2; add.u64 a1, out, a2;
add.s64 a0, a0, -0; add.s64 a1, a1, +0;
setp.gt.u64 p2, a0, out; setp.gt.and.u64 p3, a1, in, p2;"""
SCALE = module(scale("ld.global"))
SCALE_APART = module(versioned(APART, scale("ld.global.nc"), scale("ld.global")))

# out[i] is updated from in[k * s], for k below n.
LOOP = """{0}: mul.wide.s32 a0, r0, r1; mad.lo.s64 a0, a0, 4, in; ld.global.u32 r2, [a0];
{1} mad.lo.u32 r3, r3, 3, r2; {2}
add.s32 r0, r0, 1; setp.lt.s32 p0, r0, n; @p0 bra {0};"""
IN_MEMORY = ("ld.global.u32 r3, [out];", "st.global.u32 [out], r3;")
START = """ld.param.u32 r1, [s_]; mad.wide.u32 out, i, 4, out; mov.u32 r0, 0;
setp.lt.s32 p0, n, 1; @p0 bra done;"""
STRIDE = ", .param .u32 s_"
TOTAL = module(f"{START}\n{LOOP.format('loop', *IN_MEMORY)}\ndone:", parameters=STRIDE)
TOTAL_HELD = module(
    f"""{START}
add.s32 r4, n, -1; mul.wide.s32 a1, r4, r1;
min.s64 a2, a1, 0; max.s64 a3, a1, 0;
mad.lo.s64 a2, a2, 4, in; mad.lo.s64 a3, a3, 4, in;
setp.ge.u64 p2, out, a2; setp.le.and.u64 p3, out, a3, p2;
@p3 bra $ptxopt_fallback_loop1;
{IN_MEMORY[0]}
{LOOP.format("loop", "", "")}
{IN_MEMORY[1]}
done: ret;
$ptxopt_fallback_loop1:
{LOOP.format("slow", *IN_MEMORY)}""",
    parameters=STRIDE,
)


def verdicts(compare, before, after, *flags):
    return {compare(before, after, f"--seed={seed}", *flags).verdict for seed in SEEDS}


@pytest.fixture
def launched(compare, tmp_path):
    def run(before, after, lines, *flags):
        (tmp_path / "k.launch").write_text(f"version 1\nkernel k\n{lines}\n")
        return compare(before, after, f"--launch={tmp_path / 'k.launch'}", *flags).records["k"]

    return run


def test_right_tests_agree(compare):
    assert verdicts(compare, SCALE, SCALE_APART, "--trials=16") == {"agree"}
    assert verdicts(compare, TOTAL, TOTAL_HELD, "--trials=16") == {"agree"}


@pytest.mark.parametrize("end", ["a0, -0", "a1, +0"])
def test_a_bound_that_is_one_element_short(end, compare):
    wrong = edited(SCALE_APART, end, f"{end[:2]}, -4")
    assert verdicts(compare, SCALE, wrong, "--trials=16") == {"differ"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("setp.le.and", "setp.lt.and", id="short at the top"),
        pytest.param("setp.ge.u64", "setp.gt.u64", id="short at the bottom"),
        pytest.param("min.s64 a2, a1, 0", "mov.u64 a2, 0", id="negative stride"),
        pytest.param(
            "mul.wide.s32 a1, r4, r1", "mul.lo.s32 r4, r4, r1; cvt.s64.s32 a1, r4", id="wraps"
        ),
        pytest.param(
            "setp.lt.s32 p0, n, 1;", "setp.lt.s32 p0, n, 1; " + IN_MEMORY[0], id="no trip"
        ),
    ],
)
def test_a_wrong_test_before_a_loop(old, new, compare):
    assert verdicts(compare, TOTAL, edited(TOTAL_HELD, old, new)) == {"differ"}


def test_a_wrong_slow_loop(compare):
    wrong = edited(TOTAL_HELD, "[out]; mad.lo.u32 r3, r3, 3", "[out]; mad.lo.u32 r3, r3, 5")
    assert verdicts(compare, TOTAL, wrong, "--trials=16") == {"differ"}


def test_a_test_before_a_loop_has_to_fail_too(compare):
    (record,) = compare(TOTAL, TOTAL_HELD, "--restrict").records.values()
    assert record["partial"]
    assert len(record["after_unrun"]) == 1


def test_a_launch_need_not_fail_a_test_before_a_loop(launched):
    lines = "buffer a u32[8] 1\nbuffer b u32[8] 2\narg ptr a\narg ptr b\narg u32 3\narg u32 1"
    assert launched(TOTAL, TOTAL_HELD, lines)["verdict"] == "agree"
    wrong = edited(TOTAL_HELD, "[out]; mad.lo.u32 r3, r3, 3", "[out]; mad.lo.u32 r3, r3, 5")
    assert launched(TOTAL, wrong, lines)["verdict"] == "inconclusive"


def test_nc_load_of_what_another_block_writes(launched):
    lines = "grid 100\nbuffer a u32[200] 1\narg ptr a\narg ptr a+{}\narg u32 100"
    wrong = module(scale("ld.global.nc"))
    assert ".nc" in launched(SCALE, wrong, lines.format(396))["reason"]
    assert launched(SCALE, wrong, lines.format(400))["verdict"] == "agree"


def wide_copy(mask):
    narrow = "\n".join(
        f"ld.global.u8 r{n % 8}, [in+{n}]; st.global.u8 [out+{n}], r{n % 8};" for n in range(16)
    )
    wide = "ld.global.v4.u32 {r0, r1, r2, r3}, [in]; st.global.v4.u32 [out], {r0, r1, r2, r3}; ret;"
    test = f"and.b64 a0, in, {mask[0]}; and.b64 a1, out, {mask[1]}; or.b64 a0, a0, a1;"
    return module(narrow), module(versioned(f"{test} setp.ne.u64 p3, a0, 0;", wide, narrow))


@pytest.mark.parametrize("bit", [1, 2, 4, 8])
@pytest.mark.parametrize("pointer", [0, 1])
def test_each_bit_of_each_pointer_is_misaligned(bit, pointer, compare):
    mask = [15, 15]
    assert compare(*wide_copy(mask), "--restrict", "--trials=16").verdict == "agree"
    mask[pointer] -= bit
    record = compare(*wide_copy(mask), "--restrict", "--trials=16").records["k"]
    assert record["verdict"] == "differ"
    assert "16-byte global" in record["reason"]
    assert "is misaligned" in record["reason"]


def test_a_declared_alignment_is_kept(compare):
    pair = "ld.global.u32 r0, [in]; ld.global.u32 r1, [in+4];"
    before = module(f"{pair} mad.lo.u32 r0, r0, 3, r1; st.global.u32 [out], r0;")
    after = edited(before, pair, "ld.global.v2.u32 {r0, r1}, [in];")
    assert compare(before, after).verdict == "differ"
    declared = (
        edited(each, ".u64 in_", ".u64 .ptr .global .align 8 in_") for each in (before, after)
    )
    assert verdicts(compare, *declared) == {"agree"}


def with_pointers(ptx, place):
    if place == "parameters":
        return ptx
    ptx = edited(ptx, ".visible", ".const .align 8 .u64 given[2];\n.visible")
    ptx = edited(ptx, "ld.param.u64 in, [in_]", "ld.const.u64 in, [given]")
    return edited(ptx, "ld.param.u64 out, [out_]", "ld.const.u64 out, [given+8]")


@pytest.mark.parametrize("place", ["parameters", "constants"])
def test_same_or_disjoint_has_equal_pointers_and_no_other_overlap(place, compare):
    tested = versioned("setp.eq.u64 p3, in, out;", scale("ld.global.nc"), scale("ld.global"))
    before, right, untested = (
        with_pointers(each, place)
        for each in (SCALE, module(tested), module(scale("ld.global.nc")))
    )
    assert verdicts(compare, before, right, PROMISE, "--trials=16") == {"agree"}
    assert verdicts(compare, before, right, "--trials=16") == {"differ"}
    assert verdicts(compare, before, untested, PROMISE, "--trials=16") == {"differ"}


def test_a_launch_that_overlaps_in_part_breaks_same_or_disjoint(launched):
    lines = "block 4\nbuffer a u32[8] 1\narg ptr a\narg ptr a+{}\narg u32 4"
    reason = "parameters 0 and 1 reach the same written byte, against same-or-disjoint"
    assert reason in launched(SCALE, SCALE, lines.format(12), PROMISE)["reason"]
    for offset in (0, 16):
        assert launched(SCALE, SCALE, lines.format(offset), PROMISE)["verdict"] == "agree"


def test_no_edge_puts_a_parameter_in_a_window(compare):
    """The pointer in constant memory may be a shared one, and the test's edge lies next to it."""
    table = ".const .align 8 .u64 table;"
    start = "ld.const.u64 a0, [table]; mad.wide.u32 a1, i, 4, a0; mad.wide.u32 a2, i, 4, in;"
    copy = "{} r0, [a2]; add.u32 r0, r0, 1; st.u32 [a1], r0; st.global.u32 [out], 1; ret;"
    test = "sub.s64 a3, in, a0; add.s64 a3, a3, 4096; setp.lt.u64 p3, a3, 8192;"
    slow = copy.format("ld.u32")
    fast = copy.format("cvta.to.global.u64 a2, a2; ld.global.u32")
    before = module(f"{start} {slow}", table)
    after = module(f"{start} {versioned(test, fast, slow)}", table)
    for seed in range(12):
        comparison = compare(before, after, f"--seed={seed}")
        assert comparison.verdict == "agree", comparison.report
