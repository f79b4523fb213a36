"""The limits and budgets of docs/limits.md. Input past a limit is refused, within a memory cap."""

import os
import resource

import pytest

from tools import shapes

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
MILLION = 1_000_000
MEMORY_CAP = 64 << 20


def kernel(body):
    registers = ".reg .pred p; .reg .b32 r; .reg .b64 d;"
    return f"{HEADER}.visible .entry k(.param .u64 a) {{ {registers}\n{body}\n}}\n"


def repeated(pattern, count):
    return "\n".join(pattern.format(i=i, next=i + 1) for i in range(count))


def copy_into_frame(size):
    return kernel(
        f".local .align 8 .b8 x[{size}]; ld.param.u64 d, [a]; st.local.u64 [x], d;"
        "ld.local.u32 r, [x+4]; st.global.u32 [d], r;"
    )


REFUSED = {
    "braces": (kernel("{" * MILLION + "}" * MILLION), "limit of 1000"),
    "one brace too many": (kernel("{" * 1001 + "}" * 1001), "limit of 1000"),
    "parentheses": (kernel(f"mov.b32 r, {'(' * MILLION}1{')' * MILLION};"), "too deeply"),
    "operators": (kernel(f"mov.b32 r, {'-~' * MILLION}1;"), "too deeply"),
    "initializer": (f"{HEADER}.global .u32 x[1] = {'{' * MILLION}", "too deeply"),
    "registers": (kernel(".reg .b32 %r<2000000000>;"), "limit is 100000000"),
    "registers past 32 bits": (kernel(f".reg .b32 %r<{2**32 + 1}>;"), "limit is 100000000"),
    "variables": (f"{HEADER}.global .u32 x<100000001>;", "limit is 100000000"),
    "array": (f"{HEADER}.global .u8 x[{2**48 + 1}];", "limit of 2^48"),
    "array past 64 bits": (kernel(f".local .u32 x[{2**32}][{2**32}];"), "limit of 2^48"),
    "alignment": (kernel(f".local .align {2**31} .b8 x[4];"), "up to 2^30"),
    "branch targets": (kernel("T: .branchtargets L<2000000000>;"), "fewer labels"),
    "modifiers": (kernel(f"ret{' .uni' * MILLION};"), "too many modifiers"),
    "selectors": (kernel(repeated("mov.b32 r, r.s{i};", 4096)), "4095"),
}

READ = {
    "braces": kernel("{" * 1000 + "}" * 1000),
    "parentheses": kernel(f"mov.b32 r, {'(' * 9000}1{')' * 9000};"),
    "registers": kernel(".reg .b32 %r<100000000>; mov.b32 %r99999999, 1;"),
    "variables": kernel(".local .b32 x<100000000>; st.local.b32 [x99999999], 1;"),
    "array": f"{HEADER}.global .u8 x[{2**48}] = {{1}};",
    "frame": kernel(f".local .b8 x[{2**40}]; st.local.b8 [x], r; ld.local.b8 r, [x+1];"),
    "largest analysed frame": copy_into_frame(512 * 1024),
    "name": kernel(f".reg .b32 {'n' * MILLION}; mov.b32 {'n' * MILLION}, 1;"),
}

POINTERS = "ld.param.u64 d, [a]; cvta.to.global.u64 d, d;"
BUDGETS = {
    "origins": (
        HEADER
        + repeated(".extern .global .u32 v{i};", 70)
        + ".entry k() { .reg .b32 r;"
        + repeated("ld.global.u32 r, [v{i}]; bar.sync r;", 70)
        + "}",
        "more pointers than the analysis tells apart",
    ),
    "sweeps": (
        kernel(
            f".reg .b64 q<41>; {POINTERS} mov.b64 q40, d; again:"
            + repeated("mov.b64 q{i}, q{next};", 40)
            + "ld.global.u32 r, [q0]; setp.ne.u32 p, r, 0; @p bra again;"
        ),
        "did not settle within the budget",
    ),
    "frame": (
        kernel(
            ".local .align 8 .b8 x[65536]; ld.param.u64 d, [a]; st.local.u64 [x], d;"
            ".reg .b64 at; mov.u64 at, x; add.s64 at, at, d;"
            + repeated("ld.local.u8 r, [at]; st.global.u8 [d+{i}], r;", 1100)
        ),
        "more accesses than the budget allows",
    ),
    "frame size": (copy_into_frame(2**24), "past the budget"),
    "pieces": (
        kernel(
            ".local .align 8 .b8 x[136]; .reg .b64 at; ld.param.u64 d, [a];"
            + "".join(f"st.local.u64 [x+{8 * i}], d;" for i in range(17))
            + "mov.u32 r, %tid.x; mov.u64 at, x; mad.wide.u32 at, r, 8, at;"
            "ld.local.u32 r, [at]; st.global.u32 [d], r;"
        ),
        "come from too many places",
    ),
    "reuse": (
        kernel(POINTERS + 2 * repeated("ld.global.u8 r, [d+{i}]; st.shared.u32 [r], r;", 2000)),
        "the function has more accesses than the budget allows",
    ),
    "rounds": (
        kernel(
            ".reg .pred q<81>; mov.pred q0, 1;"
            + repeated("mov.pred q{next}, 1; @q{i} bra L{i}; mov.pred q{next}, 0; L{i}:", 80)
            + "@q80 trap;"
        ),
        "stopped after 64 rounds",
    ),
    "phis": (
        kernel(
            ".reg .b32 q<1500>;"
            + repeated("L{i}: add.s32 q{i}, q{i}, 1; @p bra L0; @p bra L{next};", 1500)
            + "L1500:"
            + repeated("@p bra L{i};", 1500)
        ),
        "too tangled",
    ),
}


@pytest.fixture
def run_capped(run_program, is_sanitized):
    """ASan reserves terabytes of address space, so it is given a cap of its own."""
    asan = f"{os.environ.get('ASAN_OPTIONS', '')}:max_allocation_size_mb={MEMORY_CAP >> 20}"

    def cap():
        if not is_sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    def run(text, *flags):
        env = {**os.environ, "ASAN_OPTIONS": asan}
        return run_program("ptxopt", *flags, input=text, preexec_fn=cap, env=env)

    return run


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit(name, run_capped):
    text, cause = REFUSED[name]
    done = run_capped(text)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr.splitlines()[0]
    assert len(done.stderr) < 1000


@pytest.mark.parametrize("name", READ)
def test_up_to_a_limit(name, run_capped):
    done = run_capped(READ[name], "--verify-each")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", BUDGETS)
def test_past_a_budget_a_remark_says_so(name, run_capped):
    text, remark = BUDGETS[name]
    done = run_capped(text, "--remarks", "--restrict")
    assert done.returncode == 0, done.stderr
    assert remark in done.stderr


def reader_chain(depth):
    """A copy of a constant is passed down `depth` calls, to one that takes it to be local."""

    def call(callee):
        return f"{{ .param .b64 x; st.param.b64 [x], d; call f{callee}, (x); }}"

    start = "(.param .b64 a) { .reg .b32 r; .reg .b64 d; ld.param.u64 d, [a];"
    read = "cvta.to.local.u64 d, d; ld.local.u32 r, [d]; st.global.u32 [result], r;"
    copy = ".local .u32 y; ld.const.u32 r, [table]; st.local.u32 [y], r; cvta.local.u64 d, y;"
    functions = [f".func f{i}{start} {call(i - 1) if i else read} }}" for i in range(depth)]
    # The first kernel leaves answers about the chain's lower half, for the second to build on.
    kernels = [f".visible .entry k{n}{start} {copy} {call(n - 1)} }}" for n in (depth // 2, depth)]
    variables = ".const .u32 table = 3; .global .u32 result;"
    return "\n".join([HEADER, variables, *functions, *kernels]).encode()


@pytest.mark.parametrize(("depth", "forwarded"), [(64, 2), (65, 1), (100, 1)])
def test_a_copy_is_forwarded_through_64_calls(depth, forwarded, optimize, compare):
    text = reader_chain(depth)
    output = optimize(text, "--verify-each")
    assert output.count(b"cvta.const") == forwarded
    comparison = compare(text, output)
    assert comparison.verdict == "agree", comparison.report


def test_a_spent_budget_leaves_other_loops_theirs(optimize):
    def loop(label, totals):
        update = "ld.global.u32 r, [d+{0}]; add.u32 r, r, 1; st.global.u32 [d+{0}], r;\n"
        updates = "".join(update.format(4 * i) for i in totals)
        latch = f"add.u32 i, i, 1; setp.lt.u32 p, i, 9; @p bra {label};"
        return f"mov.u32 i, 0; {label}:\n{updates}{latch}"

    body = loop("costly", range(2000)) + loop("cheap", range(2000, 2020))
    output, remarks = optimize.run(kernel(f".reg .b32 i; {POINTERS}{body}").encode(), "--remarks")
    assert "more accesses than the budget allows" in remarks
    cheap = output.decode().partition("cheap:")[2].partition("bra cheap")[0]
    assert "add.u32" in cheap
    assert "global" not in cheap


def test_a_long_row_of_checks_takes_one_round_of_folding(optimize):
    output, remarks = optimize.run(shapes.early_exits(3000).encode(), "--remarks=json")
    assert output.count(b"mad.wide") == 2
    assert remarks.count("removed instructions whose results nothing needs") == 1


@pytest.mark.parametrize(("pointers", "is_widened"), [(96, True), (97, False)])
def test_only_so_many_pointers_are_tested_for_alignment(pointers, is_widened, optimize):
    loads = "".join(
        f"""ld.param.u64 %rd, [table+{8 * i}];
        ld.global.u32 %a, [%rd]; ld.global.u32 %b, [%rd+4]; mad.lo.s32 %x, %x, %a, %b;
        """
        for i in range(pointers)
    )
    kernel = f""".visible .entry k(.param .align 8 .b8 table[1024]) {{
        .reg .b64 %rd; .reg .b32 %a, %b, %x; .shared .b32 total;
        mov.b32 %x, 1; {loads} st.shared.u32 [total], %x; ret; }}"""
    output = optimize((shapes.HEADER + kernel).encode(), "-O3")
    assert (b".v2.u32" in output) == is_widened
