"""The executor runs only the forms that it models."""

import pytest

from tests.support.check_modules import FOLDER, edited, module

STORE = "st.global.u32 [out], n;"

# Each has a modifier, type or operand that means something elsewhere, or in a newer PTX.
UNMODELLED = [
    "add.sat.u32 r0, n, n",
    "add.relu.s32 r0, n, n",
    "add.s32.s16 r0, n, n",
    "add.f32x2.f16x2 a0, n, in",
    "add.rn.rz.f32 f0, f1, f1",
    "add.u32 r0, n, n, n",
    "sub.u16x2 r0, n, n",
    "mul.rn.f32.f16 f0, h0, f1",
    "mul.lo.sat.s32 r0, n, n",
    "fma.rn.oob.f16 h0, h0, h0, h0",
    "min.u32 r0, n, n, n",
    "neg.s16x2 r0, n",
    "div.approx.u32 r0, n, n",
    "setp.lt.s16x2 p0, n, n",
    "shl.wrap.b32 r0, n, n",
    "cvt.rna.tf32.f32 r0, f1",
    "cvt.rs.f16x2.f32 r0, f1, f1, n",
    "cvt.s32.f32 r0, f1",
    "ld.global.L2::novel.u32 r0, [in]",
    "ld.global.u32 r0, [in].unified",
    "ld.param::func.u32 r0, [n_]",
    "st.async.release.gpu.global.u32 [out], n",
    "atom.global.min.f32 f0, [in], f1",
    "redux.sync.add.f32 f0, f1, -1",
    "fence.mbarrier_init.release.cluster",
    "membar.novel",
    "prefetch.novel [in]",
    "cp.async.wait_all.novel",
]


@pytest.mark.parametrize("code", UNMODELLED)
def test_unmodelled_form_is_unsupported(code, compare):
    ptx = module(f"{code}; {STORE}")
    record = compare(ptx, ptx, "--trials=1").records["k"]
    assert record["verdict"] == "inconclusive"
    assert record["reason"] == f"cannot run this '{code.split()[0]}'"


def test_half_source_of_a_float_sum_counts(compare):
    ptx = (FOLDER / "mixed_precision.ptx").read_bytes()
    assert compare(ptx, ptx, "--dump", "--trials=1").trials[0]["written"][0][1] == "00004040"
    assert compare(ptx, edited(ptx, "0x3c00", "0x4000")).verdict == "differ"


@pytest.mark.parametrize(
    "form",
    [
        "fractional.L2::evict_last.b64 %d1, 1.0",
        "fractional.L2::evict_first.L2::evict_unchanged.b64 %d1",
        "range.global.L2::evict_last.L2::evict_first.b64 %d1, [%d0], 128, 256",
        "cvt.L2.b64 %d1, %d0",
    ],
)
def test_cache_policy_is_a_hint(form, compare):
    ptx = (FOLDER / "createpolicy.ptx").read_bytes()
    other = edited(ptx, "fractional.L2::evict_last.b64 %d1, 1.0", form)
    assert compare(ptx, other).verdict == "agree"


@pytest.mark.parametrize(
    "exact", ["div.rn.f32 f0, f0, 0f40E00000", "rcp.rn.f32 f0, f0", "sqrt.rn.f32 f0, f0"]
)
def test_approximation_is_not_the_exact_operation(exact, compare):
    ptx = module(f"ld.global.f32 f0, [in]; {exact}; st.global.f32 [out], f0;")
    approximate = edited(ptx, ".rn.", ".approx.")
    assert compare(ptx, approximate).verdict == "differ"
    assert compare(approximate, approximate).verdict == "agree"


def test_atomic_sum_flushes_subnormals_in_global_memory(compare):
    ptx = module("st.global.u32 [out], 1; red.global.add.f32 [out], 0f00000001;")
    assert compare(ptx, ptx, "--dump", "--trials=1").trials[0]["written"][0][1] == "00000000"
