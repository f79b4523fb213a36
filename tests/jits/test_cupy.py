"""What is CuPy's alone."""

import pytest

from tests.support.adoption import NC
from tests.support.jits import Jit, is_promoted

pytestmark = pytest.mark.heavy


@pytest.fixture
def jit(tmp_path):
    return Jit("cupy", tmp_path)


def test_kernels_of_every_kind_follow_the_flags(jit):
    seen = jit.run("""
        import jit
        import cupyx.jit
        cp, array = jit.cp, jit.array
        twice = cp.ElementwiseKernel("T x", "T y", "y = 2 * x", "twice")
        total = cp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", "total")
        code = "template <class T> __global__ void first(T *a, T *b) { b[0] = a[1]; }"
        module = cp.RawModule(code=code, name_expressions=["first<float>"])
        first = module.get_function("first<float>")

        @cupyx.jit.rawkernel()
        def move(source, target):
            target[0] = source[1]

        @cp.fuse(kernel_name="fused")
        def fused(x):
            return x * x + 1

        def launch_each():
            launches = (
                lambda: twice(array),
                lambda: total(array),
                lambda: array + array,
                lambda: fused(array),
                lambda: first((1,), (1,), (array, array)),
                lambda: move((1,), (1,), (array, array)),
            )
            return [(launch(), jit.last_launched())[1] for launch in launches]

        seen["plain"] = launch_each()
        names = ("twice", "total", "cupy_add", "fused", "first", "move")
        ptxopt.enable(*(f"--restrict={name}" for name in names))
        seen["promised"] = launch_each()
        ptxopt.disable()
        seen["disabled"] = launch_each()
    """)
    assert seen.warnings == []
    assert [*map(is_promoted, seen.plain)] == [False] * 6
    assert [*map(is_promoted, seen.promised)] == [True] * 6
    assert seen.disabled == seen.plain


def test_variables_and_attributes_outlast_a_change(jit):
    seen = jit.run("""
        import jit
        code = '''__constant__ float factor;
            extern "C" __global__ void scale(float *a, float *b, int) { b[0] = factor * a[0]; }'''
        module = jit.cp.RawModule(code=code)
        scale = module.get_function("scale")
        jit.copy.max_dynamic_shared_size_bytes = 100_000
        seen["modules"], seen["bytes"], seen["cubins"] = set(), set(), []
        for switch in (lambda: None, lambda: ptxopt.enable("--restrict"), ptxopt.disable):
            switch()
            seen["modules"] |= {module.module.ptr, scale.kernel.module.ptr}
            seen["bytes"].add(jit.copy.max_dynamic_shared_size_bytes)
            seen["cubins"].append(jit.load())
        ptxopt.enable("--restrict")
        seen["new"] = jit.load(jit.cp.RawKernel(code + " ", "scale"))
    """)
    assert seen.warnings == []
    assert len(seen.modules) == 1 and seen.bytes == {100_000}
    assert [*map(is_promoted, seen.cubins)] == [False, True, False]
    assert not is_promoted(seen.new)
    assert seen.gains[-1].note == "left alone: its module has variables"


def test_ptx_for_the_driver(jit):
    code = 'ptxopt.enable("--restrict")\nimport jit\nseen["ptx"] = jit.load()'
    assert NC in jit.run(code, CUPY_COMPILE_WITH_PTX=1).ptx.decode()
