"""Warp, which has no hook of its own: the key is one more option in a module's hash."""

import importlib
import re
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ptxopt._jits.hook import Hook, expect_mentions, expect_parameters, instances_of
from ptxopt._jits.optimizer import Optimizer, Product, Source, Unsuitable

_BUILD_PARAMETERS = """cu_path arch output_path pch_dir config optimization_level verify_fp
    fast_math fuse_fp lineinfo compile_time_trace ltoirs fatbins arch_suffix llvm_cuda
    use_precompiled_headers extra_include_dirs"""


def _python_names(entry: str) -> list[str]:
    """The adjoint has a name of its own: it reaches each gradient by two pointers."""
    found = re.fullmatch(r"(.+)_[0-9a-f]{8}_cuda_kernel_(forward|backward)", entry)
    if not found:
        return [entry]
    qualified = found[1].replace("__locals__", ".<locals>.")
    suffix = ".backward" if found[2] == "backward" else ""
    return [name + suffix for name in (qualified, qualified.rpartition(".")[2], found[1])]


def _check_settings(settings: dict[str, Any]) -> None:
    if settings.get("config") == "debug" or settings.get("optimization_level", 3) < 3:
        raise Unsuitable("it is built for debugging, or at a lower optimization level")
    if settings.get("ltoirs") or settings.get("fatbins"):
        raise Unsuitable("it is linked with other code")
    if settings.get("llvm_cuda"):
        raise Unsuitable("it is compiled by LLVM")


def _source(ptx: str, is_for_cubin: bool, settings: dict[str, Any]) -> Source:
    # Only when it builds a cubin does Warp work around a fault of CUDA 12's ptxas.
    if is_for_cubin and "release 12." in ptx and re.search(r"\btex\.", ptx):
        raise Unsuitable("it samples textures under CUDA 12")
    options = [f"-arch={target}" for target in re.findall(r"^\.target (\w+)", ptx, re.MULTILINE)]
    options += [] if settings.get("fuse_fp", True) else ["--fmad=false"]
    options += ["-lineinfo"] if settings.get("lineinfo") else []
    return Source(ptx, options, _python_names)


class WarpHook(Hook):
    name = "Warp"
    module = "warp"
    tested = "Warp 1.20.1"

    def __init__(self) -> None:
        super().__init__()
        self._compiling = threading.local()
        self._prebuilt: weakref.WeakSet[Any] = weakref.WeakSet()

    def install(self) -> None:
        build = importlib.import_module("warp._src.build")
        context = self._context = importlib.import_module("warp._src.context")
        module = context.Module
        expect_parameters(build.build_cuda, _BUILD_PARAMETERS)
        expect_parameters(module.resolve_options, "self config block_dim")
        expect_parameters(
            module._compile, "self device output_dir output_name output_arch use_ptx options"
        )
        expect_mentions(module._compile, "build_cuda resolve_options get_module_identifier")
        expect_mentions(module.get_module_hash, "resolve_options ModuleHasher")
        expect_mentions(module.mark_modified, "hashers resolved_options")
        expect_mentions(context.load_aot_module, "module _resolve_module")
        self.wrap(module, "resolve_options", self._resolve_options)
        self.wrap(module, "_compile", self._compile)
        self.wrap(build, "build_cuda", self._build_cuda)
        self.wrap(importlib.import_module("warp"), "load_aot_module", self._load_aot_module)

    def _optimizer_of(self, module: Any) -> Optimizer | None:
        """With no hash in a file's name, there is no place for the key."""
        return None if module.options["strip_hash"] or module in self._prebuilt else self.optimizer

    def _resolve_options(
        self, original: Callable[..., Any], module: Any, *arguments: Any, **keywords: Any
    ) -> Any:
        options = original(module, *arguments, **keywords)
        optimizer = self._optimizer_of(module)
        return options | {"ptxopt": optimizer.key} if optimizer else options

    def _compile(
        self, original: Callable[..., Any], module: Any, *arguments: Any, **keywords: Any
    ) -> Any:
        optimizer = self._optimizer_of(module)
        options = keywords.get("options")
        is_keyed = optimizer and (options is None or options.get("ptxopt") == optimizer.key)
        self._compiling.job = (optimizer, module.name) if is_keyed else None
        try:
            return original(module, *arguments, **keywords)
        finally:
            self._compiling.job = None

    def _build_cuda(
        self, build: Callable[..., Any], cu_path: str, arch: int, output_path: str, **settings: Any
    ) -> None:
        job = getattr(self._compiling, "job", None)
        output = Path(output_path)
        if not job or output.suffix not in (".ptx", ".cubin"):
            build(cu_path, arch, output_path, **settings)
            return
        is_for_cubin = output.suffix == ".cubin"
        if not is_for_cubin:
            build(cu_path, arch, output_path, **settings)

        def source() -> Source:
            _check_settings(settings)
            if not is_for_cubin:
                return _source(output.read_text("utf-8"), is_for_cubin, settings)
            with tempfile.TemporaryDirectory(prefix="ptxopt-") as scratch:
                ptx = Path(scratch, "module.ptx")
                try:
                    build(cu_path, arch, str(ptx), **settings)
                except Exception as error:  # which Warp's own build will raise again
                    raise Unsuitable("it does not compile") from error
                return _source(ptx.read_text("utf-8"), is_for_cubin, settings)

        def save(product: Product) -> Path:
            whole = output.with_suffix(".ptxopt")
            whole.write_bytes(product.cubin if is_for_cubin else product.ptx.encode())
            return whole.replace(output)

        optimizer, name = job
        if not optimizer.attempt(self.name, name, source, save) and is_for_cubin:
            build(cu_path, arch, output_path, **settings)

    def _load_aot_module(
        self, original: Callable[..., Any], module: Any, *arguments: Any, **keywords: Any
    ) -> Any:
        """A binary that was built without ptxopt has no key in its name."""
        try:
            return original(module, *arguments, **keywords)
        except FileNotFoundError:
            resolved = self._context._resolve_module(module)
        self._prebuilt.add(resolved)
        resolved.mark_modified()
        try:
            return original(module, *arguments, **keywords)
        except FileNotFoundError:
            self._prebuilt.discard(resolved)
            resolved.mark_modified()
            raise

    def forget(self) -> None:
        for module in instances_of(self._context.Module):
            if not module.options["strip_hash"]:
                module.mark_modified()
