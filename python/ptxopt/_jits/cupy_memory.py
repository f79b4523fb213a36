"""Empties CuPy's caches in memory, which take no key, without losing what a user has set.

A module that is loaded again has new variables. So one that has any is neither optimized nor
dropped.
"""

import gc
import importlib
import re
import sys
from collections.abc import Callable
from typing import Any

from ptxopt._jits.hook import ShapeError, instances_of

_VARIABLE = re.compile(
    r"^(?:\.\w+\s+)?\.(?:global|const)\s+(?:\.attribute\(\S+\)\s+|\.align\s+\d+\s+|\.\w+\s+)+([\w$]+)",
    re.MULTILINE,
)
# Strings, and the constants of CUDA's and CuPy's headers.
_CONSTANT = re.compile(
    r"\$str|__cudart_|__unnamed_|__const_"
    r"|_ZN(\d+_INTERNAL_\w+?)?(4cuda|6thrust|3cub|4cupy|\d+__nv_|6CArray|8CIndexer|\db?float16)"
)
# What a RawKernel compiles its module with, as pickling names it.
_RAW_ARGUMENTS = """code file_path options backend translate_cucomplex enable_cooperative_groups
    jitify name_expressions"""
_DEFAULT_SHARED_BYTES = 48 * 1024
_DEFAULT_CARVEOUT = -1


def has_variables(ptx: str) -> bool:
    return not all(map(_CONSTANT.match, _VARIABLE.findall(ptx)))


def _memo_of(function: Any) -> dict[Any, Any]:
    """The table of a function under cupy.memoize, which is in a closure of Cython's."""
    for scope in gc.get_referents(function):
        if type(scope).__name__.startswith("__pyx_scope_struct"):
            for member in gc.get_referents(scope):
                if isinstance(member, dict):
                    return member
    raise ShapeError("cupy.memoize keeps no table in its closure")


class CupyMemory:
    def __init__(self, ptx_of: Callable[[Callable[[], Any]], str | None]) -> None:
        self._ptx_of = ptx_of
        self._cupy = cupy = importlib.import_module("cupy")
        self._compile_raw = cupy._core.raw._get_raw_module.__wrapped__
        self._raw_modules = _memo_of(cupy._core.raw._get_raw_module)
        self._function = cupy.cuda.function.Function
        self._memo_names = {
            cupy.ufunc: "_kernel_memo",
            cupy.ElementwiseKernel: "_elementwise_kernel_memo",
        }
        for owner, name in (*self._memo_names.items(), (self._function, "module")):
            if not hasattr(owner, name):
                raise ShapeError(f"{owner.__name__} has no {name}")
        self._is_stateful: dict[Any, bool] = {}
        self._retired: set[Any] = set()

    def _must_stay(self, key: Any, is_leaving: bool) -> bool:
        device, arguments = key
        code, _, _, backend = arguments[:4]
        if code is None or backend != "nvrtc":
            return True
        if key not in self._is_stateful:
            with self._cupy.cuda.Device(device):
                ptx = self._ptx_of(lambda: self._compile_raw(*arguments))
            if ptx is None:
                return not is_leaving
            self._is_stateful[key] = has_variables(ptx)
        return self._is_stateful[key]

    def _attributes_set(self, kernel: Any) -> dict[str, int]:
        usual = {
            "max_dynamic_shared_size_bytes": _DEFAULT_SHARED_BYTES - kernel.shared_size_bytes,
            "preferred_shared_memory_carveout": _DEFAULT_CARVEOUT,
        }
        return {name: now for name in usual if (now := getattr(kernel, name)) != usual[name]}

    def _unload(self, kernel: Any, is_leaving: bool) -> list[tuple[Any, int, dict[str, int]]]:
        """Returns what has to be set again. A RawKernel's one list has a function a device."""
        settings = []
        for functions in [each for each in gc.get_referents(kernel) if isinstance(each, list)]:
            for device, function in enumerate(functions):
                if not isinstance(function, self._function):
                    continue
                state = kernel.__getstate__()
                arguments = (*(state[name] for name in _RAW_ARGUMENTS.split()), None)
                if not self._must_stay((device, arguments), is_leaving):
                    with self._cupy.cuda.Device(device):
                        settings.append((kernel, device, self._attributes_set(kernel)))
                    functions[device] = None
        return settings

    def forget(self, is_leaving: bool) -> None:
        cupy, modules = self._cupy, self._raw_modules
        jit = sys.modules.get("cupyx.jit._interface")
        jit_kernel = (jit._JitRawKernel,) if jit else ()
        found = instances_of(*self._memo_names, cupy.RawKernel, *jit_kernel, self._function)
        # A stream or a graph may still run the old code.
        self._retired.update(each for each in found if isinstance(each, self._function))
        staying = {key: modules[key] for key in list(modules) if self._must_stay(key, is_leaving)}
        cupy.clear_memo()
        modules.update(staying)
        settings = []
        for each in found:
            if isinstance(each, cupy.RawKernel):
                settings += self._unload(each, is_leaving)
            elif isinstance(each, jit_kernel):
                each._cache.clear()
            for owner, name in self._memo_names.items():
                if isinstance(each, owner):
                    getattr(each, name).clear()
        for kernel, device, attributes in settings:
            with cupy.cuda.Device(device):
                for name, value in attributes.items():
                    setattr(kernel, name, value)
