"""What is Numba's alone, and what needs trying with only one JIT."""

import pytest

from tests.support.adoption import script
from tests.support.jits import Jit, is_promoted, registers, sass


@pytest.fixture
def jit(tmp_path):
    return Jit("numba", tmp_path)


def test_the_guard(jit):
    """With --restrict the loads are merged, and 60 values wait in registers for a second use."""
    steps = "".join(
        f"    total = total * source[{i}] + source[{i}]; target[{i + 64 * turn}] = total\n"
        for turn in range(2)
        for i in range(60)
    )
    kernel = f"def greedy(source, target, step):\n    total = source[cuda.threadIdx.x]\n{steps}"
    (jit.folder / "greedy.py").write_text(f"from numba import cuda\n@cuda.jit\n{kernel}")
    seen = jit.run("""
        import runpy
        import jit
        greedy = runpy.run_path("greedy.py")["greedy"]
        seen["plain"] = jit.load(greedy)
        ptxopt.enable("-O3", "--restrict", "--no-guard")
        seen["unguarded"] = jit.load(greedy)
        ptxopt.enable("-O3", "--restrict")
        seen["guarded"] = jit.load(greedy)
    """)
    assert registers(seen.guarded) <= 32 < registers(seen.unguarded)
    assert registers(seen.plain) <= 32
    assert "lower its occupancy" in seen.gains[1].note


def test_kernels_of_every_kind(jit):
    (jit.folder / "twice.cu").write_text(
        'extern "C" __device__ int twice(float *out, float x) { *out = 2 * x; return 0; }'
    )
    seen = jit.run("""
        import pickle
        import jit
        from numba import cuda
        twice = cuda.declare_device("twice", "float32(float32)", link="twice.cu")

        @cuda.jit
        def linked(source, target, step):
            target[0] = twice(source[0])

        def make():
            @cuda.jit(shared_memory_carveout=25)
            def inner(source, target, step):
                target[0] = source[step]
            return inner

        inner = make()
        seen["without_lto"] = jit.load(lto=False)
        ptxopt.enable("--restrict=copy", "--restrict=inner", "--restrict=linked")
        seen["promised_without_lto"] = jit.load(lto=False)
        seen["linked"], seen["debug"] = jit.load(linked), jit.load(debug=True, opt=False)
        seen["inner"] = jit.load(inner)
        [kernel] = inner.overloads.values()
        pickled = pickle.dumps(kernel.library)
        ptxopt.disable()
        seen["unpickled"] = bytes(pickle.loads(pickled).get_cubin().code)
        seen["disabled"], seen["carveout"] = jit.load(inner), jit.launched[-1].carveout
    """)
    assert seen.warnings == []
    assert is_promoted(seen.promised_without_lto) and is_promoted(seen.inner)
    assert registers(seen.promised_without_lto) <= registers(seen.without_lto)
    assert not any(map(is_promoted, (seen.linked, seen.debug, seen.unpickled, seen.disabled)))
    assert seen.carveout == 25
    assert [gain.note for gain in seen.gains[1:3]] == [
        "left alone: it is linked with other code",
        "left alone: it is built for debugging",
    ]


def test_a_ptxas_that_the_driver_might_not_follow(jit, tmp_path):
    newer = script(tmp_path / "ptxas", "echo 'Cuda compilation tools, release 14.0, V14.0.1'")
    code = 'ptxopt.enable("--restrict")\nimport jit\nseen["cubin"] = jit.load()'
    without = jit.run(code, PTXOPT_PTXAS=newer)
    [warning] = without.warnings
    assert "pip install 'nvidia-cuda-nvcc~=13.0'" in warning and not is_promoted(without.cubin)
    installed = jit.run(code)
    assert is_promoted(installed.cubin) and sass(installed.cubin) != sass(without.cubin)
