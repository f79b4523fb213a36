"""What ptxopt-check takes --restrict to promise."""

import re

import pytest

from tests.support.check_modules import FOLDER, compiled, edited, module

LAUNCH = "version 1\nkernel k\nbuffer a u32[8] 1\narg ptr a\narg ptr a\narg u32 0\n"
OVERLAP = "st.global.u32 [out], 5; ld.global.u32 r0, [in]; st.global.u32 [out+4], r0;"
BROKEN = "parameters {} and {} reach the same written byte"


@pytest.fixture
def launched(compare, tmp_path):
    def run(before, after, launch, flag="--restrict"):
        (tmp_path / "k.launch").write_text(launch)
        return compare(before, after, flag, f"--launch={tmp_path / 'k.launch'}").records["k"]

    return run


def launch_of(name):
    return (FOLDER / f"{name}.launch").read_text()


def test_range_is_one_group(launched, compare):
    ptx = (FOLDER / "end_after_loop.ptx").read_bytes()
    wrong = re.sub(rb"ld\.global(\.u32\s+%r\d+, \[%rd4[47])", rb"ld.global.nc\1", ptx)
    assert launched(ptx, ptx, launch_of("end_after_loop"))["verdict"] == "agree"
    assert launched(ptx, wrong, launch_of("end_after_loop"))["verdict"] == "differ"
    assert compare(ptx, wrong, "--restrict").verdict == "differ"


def test_pointers_compared_for_equality_are_one_group(launched):
    ptx = compiled("equal_pointers", "clang22")
    assert b"setp" in ptx
    wrong = edited(ptx, "ld.global", "ld.global.nc")
    assert launched(ptx, wrong, launch_of("equal_pointers"))["verdict"] == "differ"


@pytest.mark.parametrize(
    ("name", "producer"),
    [
        ("end_from_size", "clang19"),
        ("end_from_size", "clang22"),
        # These leave no comparison in the PTX.
        ("equal_pointers", "nvcc"),
        ("equal_pointers", "clang19"),
        ("integer_addresses", "nvcc"),
        ("integer_addresses", "clang22"),
    ],
)
def test_broken_promise_names_the_parameters(name, producer, launched):
    ptx = compiled(name, producer)
    record = launched(ptx, ptx, launch_of(name))
    assert record["verdict"] == "inconclusive"
    assert BROKEN.format(1, 2) in record["reason"]
    assert launched(ptx, ptx, launch_of(name), "--restrict=k:0")["verdict"] == "agree"


@pytest.mark.parametrize(
    ("code", "groups"),
    [
        ("", False),
        ("setp.lt.u64 p0, in, out;", True),
        ("add.u64 a0, in, 64; cvta.to.global.u64 a1, out; sub.u64 a0, a0, a1;", True),
        ("neg.s64 a0, in; add.u64 a0, a0, out;", True),
        ("xor.b64 a0, in, out;", True),
        ("setp.eq.u64 p0, in, 0; setp.eq.u64 p0, out, 0;", False),
        ("and.b64 a0, in, 15; and.b64 a1, out, 15; setp.eq.u64 p0, a0, a1;", False),
    ],
)
def test_only_addresses_join_parameters_and_at_any_time(code, groups, launched):
    for body in (code + OVERLAP, OVERLAP + code):
        record = launched(module(body), module(body), LAUNCH)
        assert record["trials"]["broke_promise"] == (not groups), record


@pytest.mark.parametrize(
    "disguise",
    [
        "mul.lo.u64 in, in, 1;",
        "shr.u64 in, in, 2; shl.b64 in, in, 2;",
        "mad.lo.u64 in, in, 1, 0;",
        "mov.b64 {r1, r2}, in; mov.b64 in, {r1, r2};",
    ],
)
def test_pointer_is_followed_through_arithmetic(disguise, launched):
    ptx = module(disguise + OVERLAP)
    assert BROKEN.format(0, 1) in launched(ptx, ptx, LAUNCH)["reason"]


def test_member_is_named_by_its_offset(launched):
    body = f"ld.param.u64 in, [s+8]; {OVERLAP}"
    ptx = module(body, parameters=", .param .align 8 .b8 s[16]")
    assert BROKEN.format(1, "3+8") in launched(ptx, ptx, LAUNCH + "arg u64 0 ptr a\n")["reason"]


def test_pointer_from_a_table_breaks_the_promise(launched):
    ptx = module(f"ld.global.u64 in, [in]; {OVERLAP}")
    launch = LAUNCH.replace("arg ptr a", "buffer t ptr a\narg ptr t", 1)
    assert "parameter 1 and a pointer from memory" in launched(ptx, ptx, launch)["reason"]


def test_offsets_are_not_pointers(launched):
    body = """ld.param.u64 a0, [x]; ld.param.u64 a1, [y];
    st.shared.u32 [a0+16], 5; ld.shared.u32 r0, [a1+16]; st.global.u32 [out], r0;"""
    ptx = module(body, parameters=", .param .u64 x, .param .u64 y")
    assert launched(ptx, ptx, LAUNCH + "shared 64\narg u64 4\narg u64 4\n")["verdict"] == "agree"
