"""CuPy, which has no hook of its own: what NVRTC gives is replaced on its way into the cache."""

import importlib
import inspect
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ptxopt import _library
from ptxopt._jits.cupy_memory import CupyMemory, has_variables
from ptxopt._jits.hook import Hook, expect_mentions, expect_parameters
from ptxopt._jits.optimizer import Source, Unsuitable

_COMPILE_PARAMETERS = """source options arch extra_source backend enable_cooperative_groups
    name_expressions log_stream cache_in_memory jitify to_ltoir"""
_DEBUG = {"-G", "--device-debug"}
_LINKED = {"-dc", "--device-c", "-rdc=true", "--relocatable-device-code=true", "-dlto"}
_LINKED |= {"--dlink-time-opt", "-ewp", "--extensible-whole-program"}
# NVRTC's options that it hands on to its ptxas, under the same name.
_SHARED = r"--?(fmad|maxrregcount|lineinfo|generate-line-info|Ofc|Ofast-compile)(=.*)?"


class _Probed(Exception):
    """Ends a compile that was run only for its PTX."""


def _ptxas_options(options: Sequence[str]) -> Iterator[str]:
    words = iter(" ".join(option for option in options if option[:2] not in ("-I", "-D")).split())
    for word in words:
        name, _, value = word.partition("=")
        if name in ("-Xptxas", "--ptxas-options"):
            yield from (value or next(words, "")).split(",")
        elif re.fullmatch(_SHARED, word):
            takes_value = not value and "line" not in name
            yield f"{name}={next(words, '')}" if takes_value else word


def _python_names(entry: str) -> list[str]:
    readable = _library.demangle(entry).removeprefix("void ").partition("(")[0] or entry
    # A ufunc's kernel has its types after two underscores.
    ufunc = [entry.partition("__")[0]] if entry.startswith("cupy_") else []
    return [readable, readable.partition("<")[0], *ufunc]


def _source(ptx: str, options: Sequence[str]) -> Source:
    if has_variables(ptx):
        raise Unsuitable("its module has variables")
    arch = [f"-arch={target}" for target in re.findall(r"^\.target (\w+)", ptx, re.MULTILINE)]
    return Source(ptx, [*arch, *_ptxas_options(options)], _python_names)


class CupyHook(Hook):
    name = "CuPy"
    module = "cupy"
    tested = "CuPy 14.2.0"

    def __init__(self) -> None:
        super().__init__()
        self._thread = threading.local()
        self._memory: CupyMemory | None = None

    def install(self) -> None:
        compiler = self._compiler = importlib.import_module("cupy.cuda.compiler")
        expect_parameters(compiler._compile_with_cache_cuda, _COMPILE_PARAMETERS)
        expect_parameters(compiler._NVRTCProgram.compile, "self options log_stream")
        expect_mentions(compiler._NVRTCProgram.__init__, "src ptr method")
        expect_mentions(compiler._compile_module_with_cache, "_compile_with_cache_cuda")
        self._memory = self._memory or CupyMemory(self._ptx_of)
        self.wrap(compiler, "_compile_with_cache_cuda", self._compile_with_cache)
        self.wrap(compiler._NVRTCProgram, "compile", self._compile)

    def _compile_with_cache(
        self, original: Callable[..., Any], *arguments: Any, **keywords: Any
    ) -> Any:
        call = inspect.signature(original).bind(*arguments, **keywords)
        call.apply_defaults()
        given, optimizer = call.arguments, self.optimizer
        if getattr(self._thread, "is_probing", False):
            given["cache_in_memory"] = True  # which passes the disk by
        elif optimizer and given["backend"] == "nvrtc" and not given["to_ltoir"]:
            given["extra_source"] = f"{given['extra_source']} ptxopt {optimizer.key}"
            self._thread.optimizer = optimizer
        try:
            return original(*call.args, **call.kwargs)
        finally:
            self._thread.optimizer = None

    def _compile(
        self,
        original: Callable[..., Any],
        program: Any,
        options: Sequence[str] = (),
        log_stream: Any = None,
    ) -> Any:
        own, mapping = original(program, options, log_stream)
        # CuPy compiles an empty program to learn NVRTC's version.
        if not program.src:
            return own, mapping

        def ptx() -> str:
            return str(self._compiler.nvrtc.getPTX(program.ptr).decode())

        def source() -> Source:
            if _DEBUG & {*options}:
                raise Unsuitable("it is built for debugging")
            if _LINKED & {*options}:
                raise Unsuitable("it is linked with other code")
            return _source(ptx(), options)

        if getattr(self._thread, "is_probing", False):
            raise _Probed(ptx())
        if not (optimizer := getattr(self._thread, "optimizer", None)):
            return own, mapping
        kernels = re.findall(r"__global__\s+void\s+(\w+)", program.src)
        optimized = optimizer.attempt(
            self.name,
            ", ".join(kernels) or "a module",
            source,
            lambda product: product.cubin if program.method == "cubin" else product.ptx.encode(),
        )
        return optimized or own, mapping

    def _ptx_of(self, compile_module: Callable[[], Any]) -> str | None:
        """The PTX that a compile leads to, which is not loaded; None if it cannot be had."""
        self._thread.is_probing = True
        try:
            compile_module()
        except _Probed as probed:
            return str(probed)
        except Exception:
            return None
        finally:
            self._thread.is_probing = False
        return None

    def forget(self) -> None:
        if self._memory:
            self._memory.forget(is_leaving=self.optimizer is None)
