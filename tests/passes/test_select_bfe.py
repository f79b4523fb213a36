"""select-bfe at every position and length, with ptxopt-check as the judge."""

import itertools

import pytest

from tools import sass


def shift_then_mask(shift, bits, position, length):
    fits = shift == "u" or position + length <= bits
    mask = (1 << length) - 1
    return f"shr.{shift}{bits} t, x, {position}; and.b{bits} y, t, {mask};", fits and length > 0


def mask_then_shift(shift, bits, position, length):
    fits = shift == "u" or position + length < bits
    mask = ((1 << length) - 1 << position) % (1 << bits)
    return f"and.b{bits} t, x, {mask}; shr.{shift}{bits} y, t, {position};", fits and length > 0


def shift_pair(shift, bits, right, left):
    return f"shl.b{bits} t, x, {left}; shr.{shift}{bits} y, t, {right};", 0 < left <= right


def kernel(bits, steps):
    """Each result goes into a hash that no single difference can cancel."""
    mix = f"mad.lo.u{bits} sum, sum, 1000003, y;"
    return "\n".join(
        [
            ".version 8.0\n.target sm_90\n.address_size 64",
            f".visible .entry k(.param .u64 out, .param .b{bits} in) {{",
            f".reg .b{bits} x, t, y, sum; .reg .b64 to; ld.param.b{bits} x, [in];",
            f"mad.lo.u{bits} x, x, 0x9e3779b97f4a7c15, 0x5851f42d4c957f2d; mov.b{bits} sum, 0;",
            *(f"{step} {mix}" for step in steps),
            f"ld.param.u64 to, [out]; st.global.b{bits} [to], sum; }}",
        ]
    ).encode()


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("shift", ["u", "s"])
@pytest.mark.parametrize("form", [shift_then_mask, mask_then_shift, shift_pair])
def test_every_field(form, shift, bits, optimize, compare):
    steps, fields = [], 0
    for count, other in itertools.product(range(bits + 2), range(bits + 1)):
        step, is_field = form(shift, bits, count, other)
        steps.append(step)
        fields += is_field and 0 < count < bits
    before = kernel(bits, steps)
    after = optimize(before, "--passes=select-bfe", "--verify-each")
    assert after.count(b"bfe.") == fields
    comparison = compare(before, after)
    assert comparison.verdict == "agree", comparison.report
    if bits == 32:
        sass.assemble(after)
