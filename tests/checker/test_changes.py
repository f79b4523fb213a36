"""`agree` needs the instructions that differ to have run, and trials are steered to them."""

import re

import pytest

from tests.support.check_modules import compiled, edited, module
from tools import kernels

ALWAYS = "ld.global.u32 r0, [in]; st.global.u32 [out], r0;"
# No square is 2 modulo 4, so p3 is never true; only a run shows that.
NEVER = "mul.lo.u32 r7, n, n; and.b32 r7, r7, 3; setp.eq.u32 p3, r7, 2;"
STORE = "st.global.u32 [out+4], r1;"
HELPER = ".func (.reg .b32 y) f(.reg .b32 x) {\nadd.u32 y, x, 1;\n}"
DECLARATIONS = f""".const .u32 table[3] = {{1, 2, 3}};
.global .align 4 .b8 spare[8];
{HELPER}
{HELPER.replace(" f(", " g(").replace("add", "sub")}"""


def rarely(code, before=""):
    body = f"{ALWAYS}\n{NEVER}\nmov.u32 r1, 5;\nmov.u32 r2, 6;\n{before}\n"
    return module(f"{body}@!p3 bra END;\n{code}\nEND:", DECLARATIONS)


def unrun(record, *modules):
    """The text of the lines that did not run, in each module."""
    return [
        [ptx.decode().splitlines()[line - 1] for line in record[key]]
        for ptx, key in zip(modules, ("before_unrun", "after_unrun"), strict=True)
    ]


ADD = "add.u32 r1, r1, n;"
SUB = "sub.u32 r1, r1, n;"
LOAD = "ld.global.u32 r3, [in+4];"
OTHER = "st.global.u32 [out+8], r2;"
CHOICE = f"setp.eq.u32 p0, n, 1;\n@p0 bra A;\n{ADD}\nbra B;\nA: {OTHER}\nB: {STORE}"

# The rare code before and after, and the lines that must be named in each.
HIDDEN = {
    "opcode": (f"{ADD}\n{STORE}", f"{SUB}\n{STORE}", [ADD], [SUB]),
    "literal": (STORE, STORE.replace("+4", "+12"), [STORE], [STORE.replace("+4", "+12")]),
    "register": (STORE, STORE.replace("r1", "r2"), [STORE], [STORE.replace("r1", "r2")]),
    "added": (STORE, f"{STORE}\n{OTHER}", [], [OTHER]),
    "removed": (f"{STORE}\n{OTHER}", STORE, [OTHER], []),
    "added load that nothing uses": (STORE, f"{LOAD}\n{STORE}", [], [LOAD]),
    "address of a load that nothing uses": (
        f"mov.u64 a0, in;\nld.u32 r3, [a0]; {STORE}",
        f"ld.u32 r3, [a0]; {STORE}",
        ["mov.u64 a0, in;"],
        [],
    ),
    "removed fence": (f"membar.gl;\n{STORE}", STORE, ["membar.gl;"], []),
    "added guard": (STORE, f"@p3 {STORE}", [STORE], [f"@p3 {STORE}"]),
    "jump": (CHOICE, CHOICE.replace("bra B", "bra END"), ["bra B;"], ["bra END;"]),
    "sense": (CHOICE, CHOICE.replace("@p0", "@!p0"), ["@p0 bra A;"], ["@!p0 bra A;"]),
    ".uni": (CHOICE, CHOICE.replace("bra A", "bra.uni A"), ["@p0 bra A;"], ["@p0 bra.uni A;"]),
    "label": (
        CHOICE,
        CHOICE.replace("A: ", "").replace("B: ", "A: B: "),
        [f"A: {OTHER}"],
        [],
    ),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_change_that_never_runs_is_named(name, compare):
    before, after, *lines = HIDDEN[name]
    modules = rarely(before), rarely(after)
    record = compare(*modules, "--kernel=k", "--trials=16").records["k"]
    assert (record["verdict"], record.get("partial")) == ("inconclusive", True), record
    assert unrun(record, *modules) == lines
    assert compare(modules[0], modules[0], "--kernel=k", "--trials=16").verdict == "agree"


CALLS = f"call (r1), f, (n);\n{STORE}"
BOTH_CALLED = "call (r4), f, (n); call (r5), g, (r4); st.global.u32 [out+16], r5;"
SWITCH = f"""T: .branchtargets A, B, A; selp.u32 r3, 2, 1, p3; brx.idx r3, T;
A: {OTHER}
B:"""

# A module, and an edit whose effect no trial can see.
UNSEEN = {
    "order": (rarely(f"{ADD}\n{STORE}\n{OTHER}"), f"{STORE}\n{OTHER}", f"{OTHER}\n{STORE}"),
    "callee": (rarely(CALLS), "add.u32 y, x, 1", "add.u32 y, x, 2"),
    "other callee": (rarely(CALLS, BOTH_CALLED), "(r1), f", "(r1), g"),
    "guard that never holds": (rarely("", f"@p3 {STORE}"), "[out+4]", "[out+8]"),
    "guard that always holds": (rarely("", f"@!p3 {STORE}"), f"@!p3 {STORE}", STORE),
    "branch that is never taken": (rarely("", f"{STORE}\nL:"), STORE, f"@p3 bra L; {STORE}"),
    "branch table": (rarely("", SWITCH), "A, B, A", "A, B, B"),
    "initializer": (rarely("", f"ld.const.u32 r1, [table]; {STORE}"), "2, 3}", "2, 4}"),
    "variable's size": (rarely(f"ld.global.u32 r1, [spare+4]; {STORE}"), "[8]", "[4]"),
    "register's width": (
        rarely("{ .reg .b32 t; ld.global.s8 t, [in]; st.global.u16 [out], t; }"),
        ".b32 t",
        ".b16 t",
    ),
    "constant guard": (rarely(f"mov.pred p0, 0; @p0 {STORE}"), "p0, 0", "p0, 1"),
}


@pytest.mark.parametrize("name", UNSEEN)
def test_change_that_cannot_be_seen_is_inconclusive(name, compare):
    ptx, old, new = UNSEEN[name]
    changed = edited(ptx, old, new)
    for pair in ((ptx, changed), (changed, ptx)):
        record = compare(*pair, "--kernel=k", "--trials=16").records["k"]
        assert (record["verdict"], record.get("partial")) == ("inconclusive", True), record
        assert record["changed_covered"] < record["changed"]


def test_clone_is_compared_with_its_original(compare):
    body = f"@p3 add.u32 y, x, 7;\n{'}'}"
    helper = HELPER.replace("}", body.replace("@p3", ".reg .pred q; setp.ne.u32 q, x, x;\n@q"))
    before = module(f"{CALLS} {ALWAYS}", helper)
    cloned = before.replace(b" f(", b" clone(").replace(b" f,", b" clone,")
    assert compare(before, cloned, "--trials=16").verdict == "agree"
    changed = edited(cloned, "x, 7", "x, 8")
    record = compare(before, changed, "--trials=16").records["k"]
    assert unrun(record, before, changed) == [["@q add.u32 y, x, 7;"], ["@q add.u32 y, x, 8;"]]


# Rare code, and what it may become unseen.
HARMLESS = {
    "dead code": (f"{LOAD} add.u32 r3, r3, 1; {STORE}", STORE),
    "new dead code": (STORE, f"add.u32 r3, n, 1; {STORE}"),
    "unreachable code": (f"{STORE} ret; {OTHER} call (r1), f, (n);", f"{STORE} ret;"),
    "constant guard": (f"mov.pred p0, -1; @p0 bra L; {OTHER} L: {STORE}", STORE),
    "branch over nothing": (f"setp.eq.u32 p0, n, 1; @p0 bra L; {LOAD} L: {STORE}", STORE),
    "branch over a jump": (
        f"setp.eq.u32 p0, n, 1; @p0 bra A; bra.uni B; A: {ADD} B: {STORE}",
        f"setp.eq.u32 p0, n, 1; @!p0 bra B; {ADD} B: {STORE}",
    ),
    "threaded jump": (
        f"setp.eq.u32 p0, n, 1; @p0 bra A; {STORE} A: bra B; B: bra END;",
        f"setp.eq.u32 p0, n, 1; @p0 ret; {STORE}".replace("ret", "bra END"),
    ),
    "registers that trade names": (
        f"add.u32 r3, n, 1; add.u32 r4, n, 2; sub.u32 r1, r3, r4; {STORE}",
        f"add.u32 r4, n, 1; add.u32 r3, n, 2; sub.u32 r1, r4, r3; {STORE}",
    ),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_change_that_cannot_matter_need_not_run(name, compare):
    record = compare(*map(rarely, HARMLESS[name]), "--kernel=k", "--trials=4").records["k"]
    assert (record["verdict"], record["changed"]) == ("agree", 0), record


def test_renaming_is_no_change(producer, compare):
    ptx = kernels.ptx("param_functor_copy", producer).read_bytes()
    renamed = re.sub(rb"%(rd|rs|r|fd|f|p)(?=\d|<)", rb"%new_\1_", ptx)
    renamed = renamed.replace(b"BB0_", b"block").replace(b"_param_", b"_argument_")
    renamed = renamed.replace(b"__local_depot", b"frame")
    assert renamed != ptx
    records = compare(ptx, renamed, "--trials=4").records.values()
    assert {(record["verdict"], record["changed"]) for record in records} == {("agree", 0)}


def chain(*tests):
    return "".join(f"{test} @!p0 bra END;\n" for test in tests)


# Each lets a thread past only on inputs that the broad search does not come to.
GATES = {
    "scaled argument": chain("mad.lo.u32 r3, n, 12, 5; setp.eq.u32 p0, r3, 120005;"),
    "several words of memory": chain(
        *(
            f"ld.global.u32 r3, [in+{8 * i}]; add.u32 r3, r3, {i}; setp.eq.u32 p0, r3, {999 * i};"
            for i in range(1, 7)
        )
    ),
    "both at once": chain(
        """ld.global.u32 r3, [in+8]; sub.u32 r3, r3, n; setp.eq.u32 p1, r3, 70001;
        add.u32 r4, n, 3; setp.eq.and.u32 p0, r4, 5000, p1;"""
    ),
    "float": chain("ld.global.f32 f0, [in+8]; abs.f32 f0, f0; setp.eq.f32 p0, f0, 0f47CE4780;"),
    "thread and block": chain(
        "setp.eq.u32 p0, i, 77;", "mov.u32 r3, %ctaid.x; setp.eq.u32 p0, r3, 1234;"
    ),
    "long loop": chain("setp.eq.u32 p0, n, 3;")
    + "mov.u32 r3, 0; L: add.u32 r3, r3, 1; setp.lt.u32 p0, r3, 30000; @p0 bra L;",
}


@pytest.mark.parametrize("name", GATES)
def test_trials_are_steered_to_a_change(name, compare):
    ptx = module(f"{ALWAYS} {GATES[name]} add.u32 r1, r0, 1; {STORE} END:")
    assert compare(ptx, edited(ptx, "r1, r0, 1", "r1, r0, 2")).verdict == "differ"
    right = compare(ptx, edited(ptx, "add.u32 r1, r0, 1", "sub.u32 r1, r0, -1")).records["k"]
    assert (right["verdict"], right["changed_covered"]) == ("agree", 2)


def test_sum_behind_a_spin_is_reached(compare):
    right, wrong = (compiled("team_sum", "nvcc", *flags) for flags in ([], ["-DWRONG"]))
    assert {compare(right, wrong, f"--seed={seed}").verdict for seed in (0, 5)} == {"differ"}
    assert compare(right, wrong, "--steps=40", "--trials=16").verdict == "inconclusive"


@pytest.mark.parametrize("seed", [3, 17, 22, 29])
def test_change_that_first_ran_on_zeros_is_run_on_other_data(seed, compare):
    right, wrong = (compiled("team_sum", "nvcc", "-G", *flags) for flags in ([], ["-DWRONG"]))
    assert compare(right, wrong, f"--seed={seed}").verdict == "differ"


def test_launch_must_reach_the_change_too(run_program, tmp_path):
    ptx = module(f"{ALWAYS} setp.eq.u32 p0, n, 2;\n@p0 st.global.u32 [out], 7;")
    (tmp_path / "a.ptx").write_bytes(ptx)
    (tmp_path / "b.ptx").write_bytes(edited(ptx, ".u32 [out], 7", ".b32 [out], 7"))

    def check(n):
        buffers = "buffer a u32 1\nbuffer b u32 0\narg ptr a\narg ptr b"
        (tmp_path / "k.launch").write_text(f"version 1\nkernel k\n{buffers}\narg u32 {n}\n")
        return run_program("ptxopt-check", "--launch=k.launch", "a.ptx", "b.ptx", cwd=tmp_path)

    assert check(2).returncode == 0
    done = check(1)
    assert done.returncode == 3
    assert done.stdout.splitlines()[1:] == [
        "  2 of the 2 statements that differ did not run in a compared trial",
        "  a.ptx:10: @p0 st.global.u32 [out], 7;",
        "  b.ptx:10: @p0 st.global.b32 [out], 7;",
    ]
