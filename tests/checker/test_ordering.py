"""What only other threads could notice: fences, orders, scopes, `.uni` and races."""

import re
from itertools import pairwise

import pytest

from tests.support.check_modules import FOLDER, edited, module

DATA = "st.global.u32 [out], n;"
FLAG = "st.relaxed.gpu.global.u32 [out+4], 1;"
POLL = "ld.relaxed.gpu.global.u32 r1, [in+4];"
READ = "ld.global.u32 r0, [in];"
KEEP = "st.global.u32 [out+8], r0;"
ASYNC = ".shared .b32 s; cp.async.ca.shared.global [s], [in], 4;"
COMMIT = "cp.async.commit_group;"
ACQUIRE = POLL.replace("relaxed", "acquire")
RELEASE = FLAG.replace("relaxed", "release")
WAIT = "cp.async.wait_all;"
COPIED = "ld.shared.u32 r0, [s];"

# Each is stronger than the next.
LADDERS = {
    "fence's order": ["fence.sc.gpu;", "fence.acq_rel.gpu;", "fence.release.gpu;", ""],
    "fence's other half": ["membar.gl;", "fence.gpu;", "fence.acquire.gpu;"],
    "fence's scope": ["membar.sys;", "membar.gl;", "fence.sc.cluster;", "membar.cta;"],
    "proxy fence": ["fence.proxy.async;", ""],
    "store's order": [f"st.{order}.sys.u32 [out+4], 1;" for order in ("release", "relaxed")],
    "store's scope": [f"st.release.{scope}.u32 [out+4], 1;" for scope in ("sys", "gpu", "cta")],
    "volatile": [f"ld.{order}.u32 r1, [in];" for order in ("volatile", "relaxed.sys")],
    "mmio": [f"ld.{order}.sys.u32 r1, [in];" for order in ("mmio.relaxed", "relaxed")],
    "load's order": [f"ld.{order}.gpu.u32 r1, [in];" for order in ("acquire", "relaxed")],
    "atomic's order": [f"atom{o}.inc.u32 r1, [in], 9;" for o in (".acq_rel", ".release", "")],
    "atomic's scope": [f"red{scope}.add.u32 [in], 1;" for scope in (".sys", "", ".cta")],
    "barrier": ["barrier.sync 0;", "bar.sync 0;", ""],
    "warp barrier": ["bar.warp.sync -1;", ""],
    "wait for a copy": [f"{ASYNC} cp.async.wait_all;", ASYNC],
    "pending copies": [f"{ASYNC} {COMMIT} cp.async.wait_group {n};" for n in (0, 1)],
    "wait for a grid": ["griddepcontrol.wait;", ""],
}


@pytest.mark.parametrize("name", LADDERS)
def test_weaker_differs_and_stronger_agrees(name, compare):
    steps = [module(f"{DATA} {step}") for step in LADDERS[name]]
    for stronger, weaker in pairwise(steps):
        assert compare(stronger, weaker, "--trials=4").verdict == "differ"
        assert compare(weaker, stronger, "--trials=4").verdict == "agree"


MOVED = {
    "fence past the flag": (f"{DATA} membar.gl; {FLAG}", f"{DATA} {FLAG} membar.gl;", "missing"),
    "store past its fence": (f"{DATA} membar.gl; {FLAG}", f"membar.gl; {DATA} {FLAG}", "stored"),
    "store overwritten after a fence": (
        f"st.global.u32 [out], 0; membar.gl; {FLAG} {DATA}",
        f"membar.gl; {FLAG} {DATA}",
        "stored",
    ),
    "load above its fence": (
        f"{POLL} membar.gl; {READ} {KEEP}",
        f"{POLL} {READ} membar.gl; {KEEP}",
        "loaded",
    ),
    "store above an acquire": (f"{ACQUIRE} {DATA}", f"{DATA} {ACQUIRE}", "stored behind"),
    "load below a release": (
        f"{READ} {RELEASE} {KEEP}",
        f"{RELEASE} {READ} {KEEP}",
        "loaded ahead",
    ),
    "store below a proxy fence": (
        f"{DATA} fence.proxy.async;",
        f"fence.proxy.async; {DATA}",
        "stored ahead",
    ),
    "load above the wait for its copy": (
        f"{ASYNC} {WAIT} {COPIED} {KEEP}",
        f"{ASYNC} {COPIED} {WAIT} {KEEP}",
        "loaded behind",
    ),
    "barrier for other threads": (f"bar.sync 1, 64; {DATA}", f"bar.sync 1, 32; {DATA}", "barrier"),
    "volatile value that is overwritten": (
        f"st.volatile.u32 [out], 1; {DATA}",
        f"st.volatile.u32 [out], 2; {DATA}",
        "another value",
    ),
}


@pytest.mark.parametrize("name", MOVED)
def test_access_on_the_wrong_side_differs(name, compare):
    before, after, reason = MOVED[name]
    record = compare(module(before), module(after)).records["k"]
    assert record["verdict"] == "differ"
    assert reason in record["reason"]


CONSTANT = "ld.const.u32 r0, [c];"
FREE = {
    "store above a release": (f"{RELEASE} {DATA}", f"{DATA} {RELEASE}"),
    "load below an acquire": (f"{READ} {ACQUIRE} {KEEP}", f"{ACQUIRE} {READ} {KEEP}"),
    "constant above a fence": (f"membar.gl; {CONSTANT} {KEEP}", f"{CONSTANT} membar.gl; {KEEP}"),
    "constant below a fence": (f"{CONSTANT} membar.gl; {KEEP}", f"membar.gl; {CONSTANT} {KEEP}"),
    "load above the wait for another's copy": (
        f"{ASYNC} {WAIT} {READ} {KEEP}",
        f"{ASYNC} {READ} {WAIT} {KEEP}",
    ),
}


@pytest.mark.parametrize("name", FREE)
def test_access_that_nothing_orders_may_move(name, compare):
    modules = (module(body, ".const .u32 c;") for body in FREE[name])
    comparison = compare(*modules, "--restrict", "--trials=16")
    assert comparison.verdict == "agree", comparison.report


def test_other_spelling_and_added_fence_agree(compare):
    before = module(f"{DATA} membar.gl; atom.add.u32 r1, [in], 1;")
    after = f"membar.cta; {DATA} fence.sc.gpu; atom.relaxed.gpu.add.u32 r1, [in], 1; membar.sys;"
    assert compare(before, module(after)).verdict == "agree"


def test_each_fence_of_a_reduction_is_needed(compare):
    ptx = (FOLDER / "last_block.ptx").read_bytes()
    fences = list(re.finditer(rb"membar\.gl;", ptx))
    assert len(fences) == 2
    for fence in fences:
        record = compare(ptx, ptx[: fence.start()] + ptx[fence.end() :]).records["lastblock"]
        assert record["verdict"] == "differ"
        assert record["before_line"] == 1 + ptx.count(b"\n", 0, fence.start())


def test_only_the_divergent_branch_cannot_be_uni(compare):
    ptx = (FOLDER / "divergent.ptx").read_bytes()
    verdicts = [
        compare(ptx, edited(ptx, f"@%p{n} bra", f"@%p{n} bra.uni")).verdict for n in range(4, 9)
    ]
    assert verdicts == ["differ", "agree", "agree", "agree", "agree"]


ODD = "and.b32 r1, i, 1; setp.eq.u32 p0, r1, 1; mad.wide.u32 out, i, 4, out;"
# `?` is where .uni goes, and whether it would be true.
CLAIMS = {
    "after the paths have met": (f"@p0 bra A; {DATA} A: @p0 bra? B; {DATA} B:", False),
    "on one path": (f"@!p0 bra B; @p0 bra? B; {DATA} B: {FLAG}", True),
    "by warp": (f"setp.lt.u32 p1, i, 32; @p1 bra? B; {DATA} B:", True),
    "in a late warp": (f"setp.lt.u32 p1, i, 200; @p1 bra? B; {DATA} B:", False),
    "after loops of different lengths": (
        f"""mov.u32 r2, 0; L: add.u32 r2, r2, 1; setp.le.u32 p1, r2, r1; @p1 bra L;
        @p0 bra? B; {DATA} B:""",
        False,
    ),
    "by trip": (
        f"""mov.u32 r2, 0; L: setp.eq.u32 p2, r2, 1; @p2 bra? B; {DATA}
        B: add.u32 r2, r2, 1; setp.le.u32 p1, r2, r1; @p1 bra L;""",
        True,
    ),
    "return": (f"@p0 ret?; {DATA}", False),
    "call": (f"@p0 call? f, (n); {DATA}", False),
    "table": (f"T: .branchtargets A, B; brx.idx? r1, T; A: {DATA} B:", False),
}
CALLEE = ".func f(.reg .b32 x) { .reg .pred q; setp.eq.u32 q, x, 0; @q bra? E; membar.cta; E: }"


@pytest.mark.parametrize("name", CLAIMS)
def test_uni_is_held_to_the_threads_that_are_together(name, compare):
    code, is_true = CLAIMS[name]
    plain, claimed = (
        module(f"{ODD} {code.replace('?', word)}", CALLEE.replace("?", "")) for word in ("", ".uni")
    )
    comparison = compare(plain, claimed, "--kernel=k")
    assert comparison.verdict == ("agree" if is_true else "differ"), comparison.report


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [("call f, (r1);", "differ"), ("@p0 call f, (1); @!p0 call f, (0);", "agree")],
)
def test_uni_in_a_callee(calls, verdict, compare):
    modules = (module(f"{ODD} {calls} {DATA}", CALLEE.replace("?", each)) for each in ("", ".uni"))
    assert compare(*modules).verdict == verdict


@pytest.mark.parametrize(("index", "verdict"), [("i", "differ"), ("n", "agree")])
def test_ldu_needs_one_address(index, verdict, compare):
    ptx = module(f"mad.wide.u32 in, {index}, 4, in; {READ} {KEEP}")
    assert compare(ptx, edited(ptx, "ld.global", "ldu.global"), "--restrict").verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "races"),
    [
        ("bar.sync 0;", "bar.sync 0;", False),
        ("bar.sync 0;", "shfl.sync.idx.b32 %r1, %r1, 0, 31, -1;", False),
        ("[s], %r2", "[s], %r0", True),
    ],
)
def test_stores_race_only_if_their_values_differ(old, new, races, compare):
    ptx = edited((FOLDER / "same_value_store.ptx").read_bytes(), old, new)
    record = compare(ptx, ptx, "--trials=8").records["k"]
    assert (record["verdict"] == "inconclusive", record["trials"]["raced"] > 0) == (races, races)
