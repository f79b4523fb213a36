"""What is Warp's alone."""

import pytest

from tests.support.adoption import NC
from tests.support.jits import Jit, is_promoted

pytestmark = pytest.mark.heavy


@pytest.fixture
def jit(tmp_path):
    return Jit("warp", tmp_path)


def test_ptx_for_the_driver_and_adjoints(jit):
    seen = jit.run("""
        import jit
        seen["plain"] = jit.load(use_ptx=True, enable_backward=True)
        ptxopt.enable("--restrict=scale")

        @jit.wp.kernel(module="unique")
        def scale(source: jit.wp.array(dtype=float), target: jit.wp.array(dtype=float)):
            target[jit.wp.tid()] = source[jit.wp.tid()] * source[jit.wp.tid()]

        seen["promised"] = jit.load(scale, use_ptx=True)
    """)
    assert NC not in seen.plain.decode()
    _, *kernels = seen.promised.decode().split(".entry ")
    promoted = {text.partition("(")[0].rpartition("_")[2]: NC in text for text in kernels}
    assert promoted == {"forward": True, "backward": False}
    assert {gain.kernel for gain in seen.gains} == {"scale", "scale.backward"}


def test_a_loaded_module_is_replaced_and_still_runs(jit):
    seen = jit.run("""
        import jit
        wp, module = jit.wp, jit.copy_too.module
        seen["hashes"], seen["results"] = [], []
        for switch in (lambda: None, lambda: ptxopt.enable("--restrict"), ptxopt.disable):
            switch()
            source, target = wp.ones(4, device="cpu"), wp.zeros(4, device="cpu")
            wp.launch(jit.copy_too, 2, [source, target, 2], device="cpu")
            [loaded] = module.execs.values()
            seen["hashes"].append(loaded.module_hash)
            seen["results"].append(target.numpy().tolist())
    """)
    before, during, after = seen.hashes
    assert before == after != during
    assert seen.results == [[2, 2, 0, 0]] * 3


def test_binaries_whose_names_have_no_key(jit):
    seen = jit.run("""
        import jit
        wp = jit.wp
        wp.compile_aot_module(jit.copy_too.module, "cpu", module_dir="shipped")
        ptxopt.enable("--restrict")
        wp.load_aot_module(jit.copy_too.module, "cpu", module_dir="shipped")
        seen["loaded"] = [each.binary_path for each in jit.copy_too.module.execs.values()]
        [path] = wp.compile_aot_module(jit.copy.module, arch=90, strip_hash=True)
        seen["stripped"] = open(path, "rb").read()
    """)
    [path] = seen.loaded
    assert path.startswith("shipped/") and not is_promoted(seen.stripped)
