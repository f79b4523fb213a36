"""Modules of any size, in the shapes that make a careless analysis quadratic."""

from collections.abc import Callable

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
TABLE_BYTES = 4000


def _steps(count: int, step: Callable[[int], str]) -> str:
    return "".join(map(step, range(1, count + 1)))


def _kernel(steps: int, body: str, name: str = "shape") -> str:
    """A body starts from %in, %out and %r0; its step i may write %pi, %ri, %si and %rdi."""
    return f"""
.visible .entry {name}(.param .u64 in, .param .u64 out, .param .align 4 .b8 table[{TABLE_BYTES}])
{{
    .reg .pred %p<{steps + 1}>;
    .reg .b32 %r<{steps + 1}>, %s<{steps + 1}>;
    .reg .b64 %rd<{steps + 1}>, %in, %out;
    ld.param.u64 %in, [in];
    ld.param.u64 %out, [out];
    mov.u32 %r0, %tid.x;
{body}    ret;
}}
"""


def loads_and_stores(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    ld.global.u32 %s{i}, [%in+{4 * i}];
    add.u32 %r{i}, %r{i - 1}, %s{i};
    st.global.u32 [%out+{4 * i}], %r{i};
"""

    return HEADER + _kernel(steps, _steps(steps, step))


def branch_chain(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    setp.lt.u32 %p{i}, %r0, {i};
    @%p{i} bra TAKEN{i};
    bra.uni JOIN{i};
TAKEN{i}:
    ld.global.u32 %s{i}, [%in+{4 * i}];
    add.u32 %r0, %r0, %s{i};
JOIN{i}:
"""

    return HEADER + _kernel(steps, _steps(steps, step) + "    st.global.u32 [%out], %r0;\n")


def loop_row(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    mov.u32 %r{i}, 0;
LOOP{i}:
    ld.global.u32 %s{i}, [%out+{4 * i}];
    add.u32 %s{i}, %s{i}, %r{i};
    st.global.u32 [%out+{4 * i}], %s{i};
    add.u32 %r{i}, %r{i}, 1;
    setp.lt.u32 %p{i}, %r{i}, %r0;
    @%p{i} bra LOOP{i};
"""

    return HEADER + _kernel(steps, _steps(steps, step))


def early_exits(steps: int) -> str:
    """An unrolled copy in which each element is checked against the length."""

    def step(i: int) -> str:
        return f"""    add.s32 %r{i}, %r0, {i};
    setp.ge.u32 %p{i}, %r{i}, %s0;
    @%p{i} bra DONE;
    mad.wide.u32 %rd{i}, %r{i}, 4, %in;
    ld.global.u32 %s{i}, [%rd{i}];
    mad.wide.u32 %rd{i}, %r{i}, 4, %out;
    st.global.u32 [%rd{i}], %s{i};
"""

    first = "    ld.param.u32 %s0, [table];\n"
    return HEADER + _kernel(steps, first + _steps(steps, step) + "DONE:\n")


def interpreter(steps: int) -> str:
    """A switch in a loop, whose cases read and write a few cells through 16 live registers."""

    def case(i: int) -> str:
        return f"""CASE{i}:
    ld.global.u32 %s{i}, [%out+{4 * (i % 64)}];
    add.u32 %live{i % 16}, %live{7 * i % 16}, %s{i};
    st.global.u32 [%out+{4 * (i % 61)}], %live{i % 16};
    bra.uni NEXT;
"""

    first = "    .reg .b32 %live<16>;\n"
    first += _steps(16, lambda i: f"    mov.u32 %live{i - 1}, %r0;\n")
    first += f"""CASES: .branchtargets CASE<{steps + 1}>;
NEXT:
    ld.global.u32 %s0, [%in];
    add.u64 %in, %in, 4;
    rem.u32 %s0, %s0, {steps + 1};
    brx.idx %s0, CASES;
"""
    return HEADER + _kernel(steps, first + _steps(steps, case) + "CASE0:\n")


def _summing_loop(label: str, updates: str) -> str:
    return f"""    mov.u32 %s0, 0;
    mov.u64 %rd0, %in;
{label}:
    ld.global.u32 %r1, [%rd0];
{updates}    add.u64 %rd0, %rd0, 4;
    add.u32 %s0, %s0, 1;
    setp.lt.u32 %p0, %s0, %r0;
    @%p0 bra {label};
"""


def _update_total(i: int) -> str:
    return f"""    ld.global.u32 %s1, [%out+{4 * i}];
    add.u32 %s1, %s1, %r1;
    st.global.u32 [%out+{4 * i}], %s1;
"""


def row_of_totals(steps: int) -> str:
    body = _steps(steps, lambda i: _summing_loop(f"LOOP{i}", _update_total(i)))
    return HEADER + _kernel(1, body)


def totals_in_one_loop(steps: int) -> str:
    return HEADER + _kernel(1, _summing_loop("LOOP", _steps(steps, _update_total)))


def pointer_chain(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    add.s64 %rd{i}, %rd{i - 1}, 4;
    ld.u32 %s{i}, [%rd{i}];
    add.u32 %r{i}, %r{i - 1}, %s{i};
"""

    first, last = "    mov.u64 %rd0, %in;\n", f"    st.u32 [%out], %r{steps};\n"
    return HEADER + _kernel(steps, first + _steps(steps, step) + last)


def frame_copy(steps: int) -> str:
    """Parameters are limited in size, so the frame holds one of them many times over."""

    def step(i: int) -> str:
        return f"""    ld.param.u16 %s{i}, [table+{2 * (i - 1) % TABLE_BYTES}];
    st.local.u16 [%rd0+{2 * (i - 1)}], %s{i};
"""

    first = f"    .local .align 4 .b8 frame[{2 * steps}];\n    mov.u64 %rd0, frame;\n"
    last = """    mad.wide.u32 %rd1, %r0, 2, %rd0;
    ld.local.u16 %r1, [%rd1];
    st.global.u32 [%out], %r1;
"""
    return HEADER + _kernel(steps, first + _steps(steps, step) + last)


def call_chain(steps: int) -> str:
    def call(callee: int, pointer: str) -> str:
        return f"""    {{
        .param .b64 argument;
        st.param.b64 [argument], {pointer};
        call.uni link{callee}, (argument);
    }}
"""

    def link(i: int) -> str:
        onward = call(i - 1, "%rd1") if i > 1 else "    st.u32 [%rd1], 1;\n"
        return f"""
.func link{i}(.param .b64 pointer)
{{
    .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [pointer];
    add.s64 %rd1, %rd0, 4;
{onward}    ret;
}}
"""

    return HEADER + _steps(steps, link) + _kernel(0, call(steps, "%out"))


def many_functions(steps: int) -> str:
    body = "    ld.u32 %r1, [%in];\n    st.u32 [%out], %r1;\n"
    return HEADER + _steps(steps, lambda i: _kernel(1, body, f"shape{i}"))


def _with_sizes(steps: int, body: str) -> str:
    """The body may also read %size0 to %size7 and %wide0 to %wide7, which are parameters."""

    def load(i: int) -> str:
        return f"""    ld.param.u32 %size{i - 1}, [table+{4 * (i - 1)}];
    ld.param.u64 %wide{i - 1}, [table+{8 * (i + 3)}];
"""

    first = "    .reg .b32 %size<8>;\n    .reg .b64 %wide<8>;\n" + _steps(8, load)
    return HEADER + _kernel(steps, first + body).replace(".align 4", ".align 8")


def many_divisions(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    add.s32 %r{i}, %r0, {i};
    {"div" if i % 2 else "rem"}.s32 %s{i}, %r{i}, %size{i % 8};
    st.global.u32 [%out+{4 * i}], %s{i};
"""

    return _with_sizes(steps, _steps(steps, step))


def division_chain(steps: int) -> str:
    """Each dividend comes of the last quotient, so its range hangs on all the divisors before."""

    def step(i: int) -> str:
        return f"""    div.s32 %s{i}, %r{i - 1}, %size{i % 8};
    add.s32 %r{i}, %s{i}, %r0;
"""

    return _with_sizes(steps, _steps(steps, step) + f"    st.global.u32 [%out], %r{steps};\n")


def wide_products(steps: int) -> str:
    """Subscripts times 64-bit strides."""

    def step(i: int) -> str:
        return f"""    add.s32 %r{i}, %r0, {i};
    cvt.s64.s32 %rd{i}, %r{i};
    mul.lo.s64 %rd{i}, %rd{i}, %wide{i % 8};
    shl.b64 %rd{i}, %rd{i}, 2;
    add.s64 %rd{i}, %rd{i}, %in;
    ld.global.u32 %s{i}, [%rd{i}];
    st.global.u32 [%out+{4 * i}], %s{i};
"""

    return _with_sizes(steps, _steps(steps, step))


def dividing_loops(steps: int) -> str:
    def step(i: int) -> str:
        return f"""    mov.u32 %r{i}, %r0;
LOOP{i}:
    div.s32 %s{i}, %r{i}, %size{1 + i % 7};
    st.global.u32 [%out+{4 * i}], %s{i};
    add.s32 %r{i}, %r{i}, 32;
    setp.lt.s32 %p{i}, %r{i}, %size0;
    @%p{i} bra LOOP{i};
"""

    return _with_sizes(steps, _steps(steps, step))


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (
        many_functions,
        loads_and_stores,
        branch_chain,
        loop_row,
        early_exits,
        interpreter,
        row_of_totals,
        totals_in_one_loop,
        pointer_chain,
        frame_copy,
        call_chain,
        many_divisions,
        division_chain,
        wide_products,
        dividing_loops,
    )
}
