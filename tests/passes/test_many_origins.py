"""Kernels with more pointers than a set of origins has bits, so that some share one."""

import random
import re

import pytest

HEADER = ".version 8.1\n.target sm_90\n.address_size 64\n"
TOO_MANY = "more pointers than the analysis tells apart"
COUNT = 150

# The parameters, and how pointer i is loaded from them.
LAYOUTS = {
    "struct": (f".param .align 8 .b8 all[{8 * COUNT}]", "ld.param.u64 p{i}, [all+{offset}];"),
    "scalars": (
        ", ".join(f".param .u64 a{i}" for i in range(COUNT)),
        "ld.param.u64 p{i}, [a{i}];",
    ),
    "structs by address": (
        ", ".join(f".param .align 8 .b8 a{i}[16]" for i in range(COUNT)),
        "mov.b64 at, a{i}; ld.param.u64 p{i}, [at+8];",
    ),
}


def kernel(body: str, layout: str = "struct") -> bytes:
    """Reads through every pointer, and then runs `body`."""
    parameters, load = LAYOUTS[layout]
    reads = "".join(
        load.format(i=i, offset=8 * i)
        + f" cvta.to.global.u64 p{i}, p{i}; ld.global.u32 r, [p{i}]; add.u32 sum, sum, r;\n"
        for i in range(COUNT)
    )
    return f"""{HEADER}.visible .entry k({parameters}) .reqntid 1 {{
        .reg .b64 p<{COUNT}>, at; .reg .b32 r, sum; .reg .pred q;
        mov.b32 sum, 0;
        {reads}{body}
        ret; }}""".encode()


def writing(pointers) -> str:
    return "".join(f"st.global.u32 [p{i}+4], sum;\n" for i in pointers)


def non_coherent(ptx: bytes) -> set[int]:
    return {int(i) for i in re.findall(r"ld\.global\.nc\.u32 r, \[p(\d+)\]", ptx.decode())}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 30, 100])
def test_exactly_what_is_not_written_is_non_coherent(layout, count, optimize):
    written = set(random.Random(count).sample(range(COUNT), count))
    optimized = optimize(kernel(writing(written), layout), "--restrict", "--verify-each")
    assert non_coherent(optimized) == set(range(COUNT)) - written
    assert optimize(optimized, "--restrict") == optimized


def test_nothing_without_the_promise(optimize):
    assert not non_coherent(optimize(kernel(writing([0]))))


def test_only_the_promised_words_gain(optimize):
    promised = {3, 100, 149}
    flag = "--restrict=k:" + ",".join(f"0+{8 * i}" for i in promised)
    assert non_coherent(optimize(kernel(writing([0])), flag)) == promised


def test_a_pointer_picked_by_an_index_may_be_any_within_reach(optimize):
    body = """and.b32 r, sum, 3; mov.b64 at, all; mad.wide.u32 at, r, 8, at;
        ld.param.u64 at, [at+1120]; st.global.u32 [at], sum;"""
    found = non_coherent(optimize(kernel(body), "--restrict"))
    assert 0 in found
    assert not found & {140, 141, 142, 143}


def test_a_pointer_read_in_halves_is_still_written(optimize):
    body = """ld.param.v2.u32 {r, sum}, [all+1120]; mov.b64 at, {r, sum};
        st.global.u32 [at], sum;"""
    assert 140 not in non_coherent(optimize(kernel(body), "--restrict"))


def test_an_escape_is_seen_and_spares_the_others(optimize):
    optimized = optimize(kernel(writing([0]) + "st.global.u64 [p0+8], p140;"), "--restrict")
    assert non_coherent(optimized) == set(range(COUNT)) - {0, 140}


def test_compared_pointers_are_one_group_and_the_remark_names_the_budget(optimize):
    body = "setp.eq.u64 q, p0, p140; @q " + writing([0])
    optimized, messages = optimize.with_messages(kernel(body), "--restrict")
    assert not non_coherent(optimized) & {0, 140, 141}
    assert any(TOO_MANY in message["text"] for message in messages)


def test_a_comparison_within_a_pool_stays(optimize):
    optimized = optimize(kernel("setp.eq.u64 q, p140, p141;" + writing([0])), "--restrict")
    assert b"setp.eq.u64" in optimized


def test_variables_share_bits_too(optimize):
    variables = "".join(f".global .u32 v{i};\n" for i in range(COUNT))
    reads = "".join(f"ld.global.u32 r, [v{i}]; add.u32 sum, sum, r;\n" for i in range(COUNT))
    ptx = f"""{HEADER}{variables}.visible .entry k() {{ .reg .b32 r, sum; mov.b32 sum, 0;
        {reads} st.global.u32 [v140], sum; ret; }}"""
    coherent = re.findall(r"ld\.global\.u32 r, \[(\w+)\]", optimize(ptx.encode()).decode())
    assert coherent == ["v140"]


@pytest.mark.parametrize(("test", "promoted"), [("ne.u64 q, a, 0", {1}), ("ne.u64 q, a, b", set())])
def test_a_callee_may_compare_inputs_that_have_no_bit(test, promoted, optimize):
    inputs = ", ".join(f".reg .b64 i{i}" for i in range(60))
    ptx = f"""{HEADER}.visible .func f({inputs}, .reg .b64 a, .reg .b64 b) {{
        .reg .b64 sum; .reg .pred q;
        {"".join(f"mov.b64 sum, i{i};" for i in range(60))}
        setp.{test}; @q trap; ret; }}
        .visible .entry k(.param .u64 out, .param .u64 in) {{ .reg .b64 p<2>, z; .reg .b32 r;
        ld.param.u64 p0, [out]; ld.param.u64 p1, [in]; mov.b64 z, 0;
        call f, ({"z, " * 60} p0, p1);
        ld.global.u32 r, [p1]; st.global.u32 [p0], r; ret; }}"""
    assert non_coherent(optimize(ptx.encode(), "--restrict", "--passes=promote-nc")) == promoted
