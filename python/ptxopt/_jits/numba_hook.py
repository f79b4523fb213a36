"""Numba-CUDA, which has no hook of its own: the cubin of a kernel's code library is replaced."""

import importlib
from collections.abc import Callable
from typing import Any

from ptxopt._jits.hook import Hook, expect_mentions, expect_parameters, instances_of
from ptxopt._jits.optimizer import Source, Unsuitable


def _source(library: Any, capability: tuple[Any, ...]) -> Source:
    if "g" in library._nvvm_options:
        raise Unsuitable("it is built for debugging")
    if library._linking_files or library.needs_cudadevrt:
        raise Unsuitable("it is linked with other code")
    ptx = library.get_lto_ptx(capability) if library._lto else library.get_asm_str(capability)
    options = [f"-arch=sm_{''.join(map(str, capability))}"]
    options += [f"-maxrregcount={library._max_registers}"] if library._max_registers else []
    options += ["-lineinfo"] if "\t.loc\t" in ptx else []
    return Source(ptx, options, lambda _: [library.name, library.name.rpartition(".")[2]])


class NumbaHook(Hook):
    name = "Numba"
    module = "numba.cuda"
    tested = "numba-cuda 0.30.4"

    def install(self) -> None:
        library = importlib.import_module("numba.cuda.codegen").CUDACodeLibrary
        dispatcher = importlib.import_module("numba.cuda.dispatcher")
        for method in (library.get_cubin, library.get_lto_ptx, library.get_asm_str):
            expect_parameters(method, "self cc")
        expect_parameters(dispatcher.CUDACache._index_key, "self sig codegen")
        expect_mentions(library.__init__, "_nvvm_options _linking_files needs_cudadevrt _lto")
        expect_mentions(library.get_cubin, "_ensure_cc _cubin_cache _max_registers")
        expect_mentions(library.get_cufunc, "get_cubin _cufunc_cache")
        expect_mentions(dispatcher._Kernel.launch, "_codelibrary get_cufunc")
        expect_mentions(dispatcher._Kernel.bind, "shared_memory_carveout")
        self._library, self._kernel = library, dispatcher._Kernel
        self.wrap(library, "get_cubin", self._get_cubin)
        self.wrap(dispatcher.CUDACache, "_index_key", self._index_key)

    def _get_cubin(self, original: Callable[..., Any], library: Any, cc: Any = None) -> Any:
        optimizer = self.optimizer
        own = original(library, cc)
        if not optimizer:
            return own
        capability = library._ensure_cc(cc)
        # Numba pickles this table. Under a key of its own, no other process takes ours for Numba's.
        key = capability, optimizer.key
        if key not in library._cubin_cache:
            optimized = optimizer.attempt(
                self.name,
                library.name,
                lambda: _source(library, capability),
                lambda product: type(own).from_cubin(product.cubin),
            )
            library._cubin_cache[key] = optimized or own
        return library._cubin_cache[key]

    def _index_key(self, original: Callable[..., Any], cache: Any, sig: Any, codegen: Any) -> Any:
        key = original(cache, sig, codegen)
        return (*key, ("ptxopt", self.optimizer.key)) if self.optimizer else key

    def forget(self) -> None:
        found = instances_of(self._library, self._kernel)
        # Linked code is never optimized, and may have state that a new module would lose.
        unloaded = {
            each
            for each in found
            if isinstance(each, self._library)
            and getattr(each, "_cufunc_cache", None)
            and not each._linking_files
        }
        for library in unloaded:
            library._cufunc_cache.clear()
        # A launch loads the kernel again, but does not set its carveout.
        for kernel in found:
            has_carveout = getattr(kernel, "shared_memory_carveout", None) is not None
            if has_carveout and getattr(kernel, "_codelibrary", None) in unloaded:
                kernel.bind()
