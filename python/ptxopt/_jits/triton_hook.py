"""Triton, through its hook for the stages of a compile. That also gives a key to both caches."""

import importlib
import threading
from pathlib import Path
from typing import Any

from ptxopt._jits.hook import Hook, expect_mentions, expect_parameters
from ptxopt._jits.optimizer import Optimizer, Source, Unsuitable


def _source(ptx: str, backend: Any, options: Any) -> Source:
    """With the options that decide Triton's SASS, so that the guard judges that."""
    compiler = importlib.import_module("triton.backends.nvidia.compiler")
    if compiler.knobs.nvidia.disable_ptxas_opt:
        raise Unsuitable("it is built for debugging")
    arch = backend.target.arch
    words = [f"-arch={compiler.sm_arch_from_capability(arch)}", "-lineinfo", "--regAllocOptLevel=2"]
    words += [] if options.enable_fp_fusion else ["--fmad=false"]
    words += (options.ptx_options or "").split()
    return Source(ptx, words, lambda entry: [entry], Path(compiler.get_ptxas(arch).path))


class _StagesHook:
    """Triton calls it with no arguments for its keys, and then with the stages of a compile."""

    def __init__(self, hook: Hook, earlier: Any) -> None:
        self._hook = hook
        self._earlier = earlier
        self._keyed = threading.local()
        self.is_withdrawn = False

    def _keys(self) -> tuple[str, str]:
        key, digest = self._earlier() if self._earlier else ("", "")
        # The stages get the optimizer of the key, whatever another thread enables meanwhile.
        optimizer = self._keyed.optimizer = None if self.is_withdrawn else self._hook.optimizer
        own = f"ptxopt-{optimizer.key}" if optimizer else ""
        return f"{key}{own}", f"{digest}{own}"

    def __call__(self, *arguments: Any) -> tuple[str, str] | None:
        if not arguments:
            return self._keys()
        if self._earlier:
            self._earlier(*arguments)
        backend, stages, options = arguments[:3]
        optimizer: Optimizer | None = getattr(self._keyed, "optimizer", None)
        if optimizer and "cubin" in stages:
            assemble = stages["cubin"]

            # Triton assembles the PTX that the guard chose, so none of its options can be missed.
            def optimize_and_assemble(ptx: str, metadata: dict[str, Any]) -> Any:
                return optimizer.attempt(
                    self._hook.name,
                    metadata.get("name", "kernel"),
                    lambda: _source(ptx, backend, options),
                    lambda product: assemble(product.ptx, metadata),
                ) or assemble(ptx, metadata)

            stages["cubin"] = optimize_and_assemble
        return None


class TritonHook(Hook):
    name = "Triton"
    module = "triton"
    tested = "Triton 3.9.0"
    _stages_hook: _StagesHook | None = None

    def install(self) -> None:
        triton = importlib.import_module("triton")
        compiler = importlib.import_module("triton.backends.nvidia.compiler")
        # A Triton that had the hook but took no key from it would serve stale kernels.
        expect_mentions(triton.compile, "add_stages_inspection_hook inspect_stages_key")
        expect_mentions(triton.JITFunction.run, "add_stages_inspection_hook inspect_stages_hash")
        expect_parameters(compiler.get_ptxas, "arch")
        expect_parameters(compiler.sm_arch_from_capability, "capability")
        knobs = triton.knobs.runtime
        self._stages_hook = _StagesHook(self, knobs.add_stages_inspection_hook)
        self.replace(knobs, "add_stages_inspection_hook", self._stages_hook)

    def uninstall(self) -> None:
        if self._stages_hook:
            self._stages_hook.is_withdrawn = True
        super().uninstall()

    def forget(self) -> None:
        """Triton asks for the key at each launch."""
