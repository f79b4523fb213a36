"""Each test kernel from each producer: still right, and as good after ptxas as promised."""

import re

import pytest

from tools import kernels, ptx_text, sass
from tools.scoreboard import pairs

# It waits for a flag that another block sets, so a run may never end.
MAY_BE_INCONCLUSIVE = {"trap_spin_flag"}
# `cvta.param` needs .version 7.7, and clang 14 writes 7.0.
NEED_CVTA_PARAM = kernels.names("**/*_call")
# PTX alone does not allow these, so a remark must name the promise that does.
NEED_PROMISE = {
    # clang makes a method that is defined in its class `.weak`.
    "--assume=one-definition": [("byvalue/method_call", f"clang{n}") for n in (14, 19, 22)],
    # An unbounded index reads the first copy while the second is written beside it.
    "--assume=frame-objects": [("byvalue/member_by_index", "clang14")],
}

each_kernel = pytest.mark.parametrize("name", kernels.names("**/*"))


@pytest.fixture
def figures(optimize):
    """The SASS figures of a kernel, before and after."""

    def measure(name, producer, *flags):
        original = kernels.ptx(name, producer).read_bytes()
        versions = (original, optimize(original, *flags))
        return [sass.assemble(ptx, kernels.ARCH).total() for ptx in versions]

    return measure


@pytest.fixture(params=[[], ["--restrict"]], ids=["plain", "restrict"])
def flags(request):
    return request.param


@pytest.fixture
def modules(name, producer, flags, optimize):
    """A kernel before and after, unless that would repeat a test."""
    original = kernels.ptx(name, producer).read_bytes()
    optimized = optimize(original, *flags)
    if flags and optimized == optimize(original):
        pytest.skip("the promise changes nothing, and the test without it asks more")
    return original, optimized


@each_kernel
def test_verifies_and_a_second_run_changes_nothing(name, producer, flags, optimize):
    optimized = optimize(kernels.ptx(name, producer).read_bytes(), "--verify-each", *flags)
    assert optimize(optimized, *flags).decode() == optimized.decode()


@each_kernel
def test_gains_no_stack_or_spills(modules):
    before, after = (
        sass.total(sass.assemble(ptx, kernels.ARCH).resources().values()) for ptx in modules
    )
    assert after["stack"] <= before["stack"]
    assert after["spills"] <= before["spills"]


@each_kernel
def test_runs_alike(name, producer, flags, modules, compare, is_sanitized):
    if is_sanitized and producer != "nvcc":
        pytest.skip("the plain build compares them all, and the executor is slow under ASan")
    comparison = compare(*modules, *flags)
    allowed = ["agree", "inconclusive"] if name in MAY_BE_INCONCLUSIVE else ["agree"]
    assert comparison.verdict in allowed, comparison.report


@pytest.mark.parametrize(
    "name",
    [
        *kernels.names("param_*"),
        "const_table_copy",
        "func_byvalue_select",
        *kernels.names("byvalue/*"),
    ],
)
def test_copy_leaves_the_stack(name, producer, figures, optimize):
    def reasons(*flags):
        _, messages = optimize.with_messages(kernels.ptx(name, producer).read_bytes(), *flags)
        return "\n".join(message["text"] for message in messages if message["kind"] == "missed")

    flags = [flag for flag, cases in NEED_PROMISE.items() if (name, producer) in cases]
    for flag in flags:
        assert flag in reasons()
    if producer == "clang14" and name in NEED_CVTA_PARAM:
        assert "7.7" in reasons(*flags)
    else:
        _, after = figures(name, producer, *flags)
        assert (after["stack"], after["local"]) == (0, 0)


def test_indexed_argument_is_copied_at_most_once(producer, figures):
    ramp_bytes = 14 * 4
    _, after = figures("func_byvalue_dynamic", producer)
    assert after["stack"] < 2 * ramp_bytes


@pytest.mark.parametrize(
    ("name", "producer", "flags", "was", "at_most"),
    [
        ("param_helper_byvalue", "clang22", [], 1009, 36),
        ("param_functor_copy", "nvcc", [], 243, 170),
        ("address_widened_index", "nvcc", ["--assume=no-index-wrap"], 25, 20),
    ],
)
def test_instructions_fall(name, producer, flags, was, at_most, figures):
    before, after = figures(name, producer, *flags)
    assert before["instructions"] == was
    assert after["instructions"] <= at_most


def test_sums_that_may_wrap_are_left_alone(producer, optimize):
    original = kernels.ptx("address_widened_index", producer).read_bytes()
    sums = re.compile(r"\badd\.[su]32\b")
    before, after = (sums.findall(ptx.decode()) for ptx in (original, optimize(original)))
    assert before
    assert after == before


@pytest.mark.parametrize(
    "name",
    ["param_helper_byvalue", "param_functor_copy", "space_shared_align", "space_global_via_int"],
)
def test_no_generic_access_remains(name, producer, figures):
    _, after = figures(name, producer)
    assert after["generic"] == 0


@pytest.mark.parametrize("name", ["trap_mixed_space", "trap_pointer_slot"])
def test_generic_accesses_stay(name, producer, figures):
    before, after = figures(name, producer)
    assert before["generic"] > 0
    assert after["generic"] > 0


@pytest.mark.parametrize("producer", ["clang14", "clang19", "clang22"])  # nvcc assumes it.
def test_loaded_pointers_are_global_only_by_promise(producer, figures):
    assert figures("space_pointer_table", producer)[1]["generic"] > 0
    assert figures("space_pointer_table", producer, "--assume=global-pointers")[1]["generic"] == 0


def test_stencil_reads_each_input_once(producer, figures):
    before, after = figures("nc_member_stencil", producer, "--restrict")
    assert (before["loads"], after["loads"], after["nc"]) == (24, 9, 9)


def test_total_is_kept_in_a_register(producer, figures):
    _, after = figures("nc_member_total", producer, "--restrict")
    assert after["stores"] <= 2


@pytest.mark.parametrize(
    ("name", "producer", "flags"),
    [
        *(("trap_inplace_alias", producer, []) for producer in kernels.PRODUCERS),
        *(("trap_spin_flag", producer, ["--restrict"]) for producer in kernels.PRODUCERS),
        ("trap_dependent_launch", "nvcc", ["--restrict"]),
    ],
)
def test_no_load_becomes_non_coherent(name, producer, flags, optimize):
    optimized = optimize(kernels.ptx(name, producer).read_bytes(), *flags)
    assert not re.search(r"\.nc\b", ptx_text.without_comments(optimized))


@pytest.mark.parametrize("name", pairs.names())
@pytest.mark.parametrize("promise", ["--restrict", "--assume=same-or-disjoint"])
def test_struct_form_is_as_good_as_restrict_parameters(name, promise, producer, build):
    pair = pairs.measure(build, name, producer, promise)
    assert min(pair.goal["loads"], pair.after["loads"]) > 0
    assert pair.shortfalls() == [], pair
