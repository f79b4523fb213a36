"""ptxopt-check catches wrong rewrites, passes right ones, and says when it cannot tell."""

import re

import pytest

from tests.support.check_modules import HEADER, edited, module
from tools import kernels

STORE = "st.global.u32 [out], r0;"
COPY = f"ld.global.u32 r0, [in]; {STORE}"
FRAME = ".local .align 4 .b8 frame[16]; mov.u64 a0, frame;"
STRUCT = ", .param .align 4 .b8 s[16]"
RELOAD = "ld.global.u32 r1, [in]; st.global.u32 [out+4], n; ld.global.u32 r0, [in];"
WIDENED = f"add.u32 r1, n, 4; mad.wide.u32 a0, r1, 4, in; ld.global.u32 r0, [a0]; {STORE}"
FOLDED = f"mad.wide.u32 a0, n, 4, in; ld.global.u32 r0, [a0+16]; {STORE}"
TWO_OBJECTS = """.local .align 4 .b8 depot[16]; .reg .b64 %SPL; mov.u64 %SPL, depot;
add.u64 a0, %SPL, 0; add.u64 a1, %SPL, 8; st.local.u32 [a1], 5;
and.b32 r1, n, 2; mad.wide.u32 a0, r1, 4, a0; st.local.u32 [a0], 6;"""
LOADED = "ld.global.u64 a0, [in];"
DECLARATIONS = """.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
.global .b8 text[3] = {37, 100, 0};
.func forever() { call forever; }"""
PRINTING = f"""{FRAME} st.local.u32 [a0], n; cvta.local.u64 a0, a0; cvta.global.u64 a1, text;
call (r0), vprintf, (a1, a0);"""
GENERIC_FRAME = f"{FRAME} cvta.local.u64 a0, a0;"
DISTANCES_TO_FRAME = [
    "sub.s64 a1, in, a0;",
    "xor.b64 a1, in, a0;",
    "not.b64 a1, a0; add.s64 a1, a1, in;",
    "sub.s64 a1, a0, in; div.s64 a1, a1, 4;",
    "sub.s64 a1, a0, in; shr.s64 a2, a1, 63; shr.u64 a2, a2, 62; add.s64 a1, a1, a2;"
    "shr.s64 a1, a1, 2;",
]
WITHIN_FRAME = f"""{GENERIC_FRAME} add.s64 a1, a0, 8; sub.s64 a1, a1, a0; shl.b64 a1, a1, 40;
st.global.u64 [out], a1;"""

# Before, after, and what the report must say.
WRONG = {
    "value": (COPY, f"ld.global.u32 r0, [in]; or.b32 r0, r0, 256; {STORE}", r"parameter 1 \+ 1\)"),
    "undefined result": (COPY, STORE, "undefined after"),
    "undefined guard": (COPY, f"{COPY} @p0 ret;", "undefined value decides a branch"),
    "undefined equality": (
        COPY,
        f"{COPY} or.b32 r1, r2, 4; setp.eq.u32 p0, r1, 4; @p0 ret;",
        "undefined value decides a branch",
    ),
    "undefined order": (
        COPY,
        f"{COPY} or.b32 r1, r2, 4; setp.lt.u32 p0, r1, 8; @p0 ret;",
        "undefined value decides a branch",
    ),
    "undefined address": (COPY, f"{COPY} ld.u32 r1, [a0];", "undefined value decides an address"),
    "misaligned": (COPY, f"{COPY} ld.global.u32 r1, [in+2];", "misaligned"),
    "wider than its parameter's alignment": (COPY, f"{COPY} ld.param.u64 a0, [s];", "misaligned"),
    "wider than its frame's": (COPY, f"{COPY} {FRAME} ld.local.u64 a1, [a0];", "misaligned"),
    "past a parameter": (COPY, f"{COPY} ld.param.u32 r1, [s+16];", "outside the parameters"),
    "past a frame": (COPY, f"{COPY} {FRAME} ld.local.u32 r1, [a0+16];", "outside the stack frame"),
    "local as generic": (COPY, f"{COPY} {FRAME} ld.u32 r1, [a0];", "outside every buffer"),
    "local as shared": (COPY, f"{COPY} {FRAME} ld.shared.u32 r1, [a0];", "outside every shared"),
    "global as local": (COPY, f"{COPY} ld.local.u32 r1, [in];", "another space"),
    "store to a parameter": (
        COPY,
        f"{COPY} mov.u64 a0, s; cvta.param.u64 a0, a0; st.u32 [a0], 0;",
        "read-only",
    ),
    "extra load": (COPY, f"{COPY} ld.global.u32 r1, [in+64];", "never touched before"),
    "stored back": (COPY, f"{COPY} st.global.u32 [in], r0;", "written after, and never before"),
    "load moved above a distant store": (
        f"st.global.u32 [out+4100], n; {COPY}",
        f"ld.global.u32 r0, [in]; st.global.u32 [out+4100], n; {STORE}",
        "before, and",
    ),
    "distance within a frame": (WITHIN_FRAME, WITHIN_FRAME.replace(" 8;", " 4;"), "0x08 before"),
    "trap": (COPY, f"{COPY} trap;", "traps"),
    "volatile load dropped": (f"ld.volatile.u32 r1, [in]; {COPY}", COPY, "volatile and atomic"),
    "rare constant": (f"setp.eq.u32 p0, n, 77777; @p0 ret; {COPY}", COPY, "never"),
    ".nc after a wait": (
        f"griddepcontrol.wait; {COPY}",
        f"griddepcontrol.wait; ld.global.nc.u32 r0, [in]; {STORE}",
        "follows a wait|.nc load",
    ),
    "subnormal": (
        "ld.f32 f0, [in]; add.f32 f0, f0, f0; st.f32 [out], f0;",
        "ld.f32 f0, [in]; add.ftz.f32 f0, f0, f0; st.f32 [out], f0;",
        "before, and 0x00 after",
    ),
    "negative zero": (
        "ld.f32 f0, [in]; add.f32 f0, f0, 0f00000000; st.f32 [out], f0;",
        "ld.f32 f0, [in]; max.NaN.f32 f0, f0, f0; st.f32 [out], f0;",
        "0x00 before, and 0x80 after",
    ),
    "load moved above a barrier": (
        """.shared .b32 t[1024]; mad.wide.u32 out, i, 4, out; st.shared.u32 t[i], n; bar.sync 0;
        xor.b32 r1, i, 1; ld.shared.u32 r0, t[r1];"""
        + STORE,
        """.shared .b32 t[1024]; mad.wide.u32 out, i, 4, out; st.shared.u32 t[i], n;
        xor.b32 r1, i, 1; ld.shared.u32 r0, t[r1]; bar.sync 0;"""
        + STORE,
        "undefined after",
    ),
    "printed value": (PRINTING, PRINTING.replace("[a0], n", "[a0], 3"), "printf"),
}

RIGHT = {
    "undefined bytes become anything": (
        f"ld.global.u16 h0, [in]; mov.b32 r0, {{h0, h1}}; {STORE}",
        f"ld.global.u16 h0, [in]; mov.b32 r0, {{h0, 7}}; {STORE}",
    ),
    "undefined bytes are carried along": (
        f"ld.global.u8 r0, [in]; {STORE}",
        f"""ld.global.u8 h0, [in]; mov.b32 r1, {{h0, h1}}; shl.b32 r1, r1, 8; cvt.u64.u32 a0, r1;
        mov.b64 {{r2, _}}, a0; prmt.b32 r2, r2, r3, 0x4441; setp.eq.u32 p0, n, n;
        selp.b32 r2, r2, r4, p0; selp.b32 r5, r2, r4, p1; and.b32 r0, r2, 255; {STORE}""",
    ),
    "a defined bit decides an inequality": (
        COPY,
        f"""ld.global.u32 r0, [in]; or.b32 r1, r2, 4; setp.eq.u32 p0, r1, 0;
        selp.b32 r0, 7, r0, p0; {STORE}""",
    ),
    "a frame moves": (
        f"{FRAME} st.global.u64 [out+8], a0; {COPY}",
        f".local .b8 other[64]; {FRAME} st.global.u64 [out+8], a0; {COPY}",
    ),
    "a register outside its parameter": (
        f"ld.param.u32 r0, [s+4]; {STORE}",
        f"mov.u64 a0, s; sub.u64 a0, a0, 100000; ld.param.u32 r0, [a0+100004]; {STORE}",
    ),
    "a parameter read as global": (
        f"ld.param.u32 r0, [s+4]; {STORE}",
        f"""mov.u64 a0, s; cvta.param.u64 a0, a0; cvta.to.global.u64 a0, a0;
        ld.global.u32 r0, [a0+4]; {STORE}""",
    ),
    "an unused conversion of the wrong space": (COPY, f"cvta.to.shared.u64 a0, in; {COPY}"),
    "a racy load is reused across a shuffle": (
        f"""ld.global.u32 r1, [in]; shfl.sync.bfly.b32 r2, i, 1, 31, -1; ld.global.u32 r0, [in];
        st.global.u32 [in], i; add.u32 r0, r0, 1; {STORE}""",
        f"""ld.global.u32 r0, [in]; shfl.sync.bfly.b32 r2, i, 1, 31, -1;
        st.global.u32 [in], i; add.u32 r0, r0, 1; {STORE}""",
    ),
}

# Right only with the promise; and whether some trial should then be discarded for breaking it.
PROMISED = {
    "--restrict": (RELOAD + STORE, f"{RELOAD} mov.b32 r0, r1; {STORE}", False),
    "--restrict=k:0": (COPY, f"ld.global.nc.u32 r0, [in]; {STORE}", False),
    "--assume=no-index-wrap": (WIDENED, FOLDED, True),
    "--assume=frame-objects": (
        f"{TWO_OBJECTS} ld.local.u32 r0, [a1]; {STORE}",
        f"mov.u32 r0, 5; {STORE}",
        True,
    ),
    "--assume=global-pointers": (
        f"{LOADED} ld.u32 r0, [a0]; {STORE}",
        f"{LOADED} cvta.to.global.u64 a0, a0; ld.global.u32 r0, [a0]; {STORE}",
        False,
    ),
}

UNDECIDED = {
    "nothing observable": ("ld.global.u32 r0, [in]; st.global.u32 [in], r0;", None),
    "step budget": (f"{COPY} L: bra L;", None),
    "calls nest too deeply": ("call forever;", None),
    "in the second module: the step budget": (COPY, f"{COPY} L: bra L;"),
    "cannot run this 'frobnicate.u32'": (
        f"{COPY} setp.eq.u32 p0, n, 2; @p0 frobnicate.u32 r0, r0;",
        None,
    ),
    "cannot run this 'add.novel.u32'": (COPY, f"{COPY} add.novel.u32 r0, r0, 1;"),
    "misaligned": (f"{FRAME} ld.local.u32 r0, [a0+1]; {COPY}", None),
}


def run(compare, before, after, *flags):
    modules = (module(body, DECLARATIONS, STRUCT) for body in (before, after))
    comparison = compare(*modules, "--kernel=k", *flags)
    return comparison.verdict, comparison.records["k"]


@pytest.mark.parametrize("name", WRONG)
def test_wrong_rewrite_differs(name, compare):
    before, after, reason = WRONG[name]
    verdict, record = run(compare, before, after)
    assert verdict == "differ", record
    assert re.search(reason, record["reason"]), record
    assert run(compare, before, before)[0] == "agree"


@pytest.mark.parametrize("name", RIGHT)
def test_right_rewrite_agrees(name, compare):
    verdict, record = run(compare, *RIGHT[name])
    assert verdict == "agree", record


@pytest.mark.parametrize("flag", PROMISED)
def test_promise_is_needed_and_enough(flag, compare):
    before, after, is_broken = PROMISED[flag]
    assert run(compare, before, after)[0] == "differ"
    verdict, record = run(compare, before, after, flag)
    assert (verdict, record["trials"]["broke_promise"] > 0) == ("agree", is_broken), record


@pytest.mark.parametrize("operands", ["r1, 0", "r2, r1"])
def test_index_wraps_through_an_or_that_adds(operands, compare):
    before = WIDENED.replace("mad.wide", f"mov.u32 r2, 0; or.b32 r1, {operands}; mad.wide")
    assert run(compare, before, FOLDED)[0] == "differ"
    verdict, record = run(compare, before, FOLDED, "--assume=no-index-wrap")
    assert verdict == "agree", record


def test_promises_hold_only_where_they_are_made(compare):
    before, after, _ = PROMISED["--restrict"]
    assert run(compare, before, after, "--restrict=other")[0] == "differ"
    assert run(compare, f"// ptxopt: restrict\n{before}", after)[0] == "agree"
    assert run(compare, f"// ptxopt: no-index-wrap\n{WIDENED}", FOLDED)[0] == "agree"
    assert run(compare, WIDENED, FOLDED, "--assume=one-definition")[0] == "differ"


@pytest.mark.parametrize("reason", UNDECIDED)
def test_inconclusive(reason, compare):
    before, after = UNDECIDED[reason]
    verdict, record = run(compare, before, after or before, "--restrict", "--trials=16")
    assert verdict == "inconclusive", record
    assert reason in record["reason"]


def test_pointer_that_strays_in_one_trial_is_still_usable(compare):
    body = f"""{LOADED} mad.wide.s32 a0, n, 0x1000000, a0; ld.u32 r0, [a0]; {STORE}"""
    verdict, record = run(compare, body, body)
    assert verdict == "agree"
    assert 0 < record["trials"]["faulted"] < record["trials"]["compared"] / 2


def test_function_without_a_caller_is_run_directly(compare):
    ptx = f"""{HEADER}.visible .func (.param .b32 y) f(.param .b64 x) {{
    .reg .b64 a; .reg .b32 r; ld.param.u64 a, [x];
    ld.u32 r, [a]; st.param.b32 [y], r; }}""".encode()
    assert compare(ptx, ptx).verdicts() == {"f": "agree"}
    assert "results" in compare(ptx, edited(ptx, "[y], r", "[y], 1")).records["f"]["reason"]
    # Its callers may pass a pointer to shared memory.
    assert compare(ptx, edited(ptx, "ld.u32", "ld.global.u32")).verdict == "differ"


def test_clone_is_run_through_its_caller_and_the_original_directly(compare):
    function = ".func (.reg .b32 y) f(.reg .b32 x) { add.u32 y, x, 1; }"
    before = module(f"call (r0), f, (n); {STORE}", f".visible {function}")
    clone = function.replace(" f(", " clone(")
    after = module(f"call (r0), clone, (n); {STORE}", f".visible {function}\n{clone}")
    assert compare(before, before).verdicts() == {"k": "agree"}
    assert compare(before, after).verdicts() == {"f": "agree", "k": "agree"}
    wrong = edited(after, clone, clone.replace("1", "2"))
    assert compare(before, wrong).verdicts() == {"f": "agree", "k": "differ"}


def test_parameter_load_through_a_register_is_local_in_a_function(compare):
    function = ".func (.reg .b32 y) f(.reg .b64 x) { ld.u32 y, [x]; }"
    call = f"mov.u64 a0, s; cvta.param.u64 a0, a0; call (r0), f, (a0); {STORE}"
    before = module(call, function, STRUCT)
    after = edited(edited(before, "cvta.param.u64 a0, a0;", ""), "ld.u32", "ld.param.u32")
    assert compare(before, before).verdict == "agree"
    assert "outside the stack frame" in compare(before, after).records["k"]["reason"]


def test_changed_interface_or_initializer_differs(compare):
    ptx = module(f"ld.const.u32 r0, [c]; {STORE}", ".const .u32 c = 5;", STRUCT)
    bounds = ("[16])", "[16]) .maxntid 64")
    for old, new in [("entry k", "entry j"), (".align 4", ".align 8"), bounds, ("= 5", "= 6")]:
        assert compare(ptx, edited(ptx, old, new)).verdict == "differ"


@pytest.mark.parametrize("name", [n for n in kernels.names("**/*") if n != "trap_spin_flag"])
def test_removing_the_stores_is_caught(name, producer, compare):
    ptx = kernels.ptx(name, producer).read_bytes()
    stripped = re.sub(rb"\b(st|atom|red)\.(?!param|local|shared)[^;]*;", b"membar.gl;", ptx)
    assert set(compare(ptx, stripped).verdicts().values()) == {"differ"}


def test_nc_on_a_buffer_that_may_be_written_is_caught(producer, compare):
    ptx = kernels.ptx("trap_inplace_alias", producer).read_bytes()
    forced = edited(ptx, "ld.global.", "ld.global.nc.")
    assert ".nc" in compare(ptx, forced).records["running_decay"]["reason"]
    assert compare(ptx, forced, "--restrict").verdict == "agree"


def test_each_changed_float_compare_is_caught(producer, compare):
    ptx = kernels.ptx("trap_nan_compare", producer).read_bytes()
    compares = list(re.finditer(rb"setp\.(?:eq|ne|lt|le|gt|ge)(u?)\.f32", ptx))
    assert len(compares) >= 4
    for found in compares:
        changed = ptx[: found.start(1)] + (b"" if found[1] else b"u") + ptx[found.end(1) :]
        assert compare(ptx, changed).verdict == "differ", found[0]


@pytest.mark.parametrize("distance", DISTANCES_TO_FRAME)
@pytest.mark.parametrize("store", ["st.global", "st.volatile.global"])
def test_distance_to_a_frame_may_change(distance, store, compare):
    body = f"{GENERIC_FRAME} {distance} {store}.u64 [out+8], a1; {COPY}"
    comparison = compare(module(body), module(f".local .b8 other[64]; {body}"))
    assert comparison.verdict == "agree", comparison.report
