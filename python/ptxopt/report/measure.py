"""Optimizes one module, assembles both versions, and describes each kernel."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import ptxopt
from ptxopt.report import fast_paths, sass, targets, toolkit
from ptxopt.report.assembler import Assembler, Assembly
from ptxopt.report.errors import AssemblyError
from ptxopt.report.functions import Functions, diff_of
from ptxopt.report.inputs import Module
from ptxopt.report.model import Counts, Kernel, Obstacle
from ptxopt.report.obstacles import Trials
from ptxopt.report.store import digest

TOO_NEW = (
    "Its PTX is newer than ptxas; run `pip install --upgrade nvidia-cuda-nvcc nvidia-cuda-nvdisasm`"
)


@dataclass(frozen=True)
class Measured:
    kernels: tuple[Kernel, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of ptxopt that are about its flags."""
    failure: str = ""


@functools.cache
def _own_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return digest(*(path.read_bytes() for path in [Path(ptxopt.library_path()), *sources]))


def counts_of(figures: sass.Figures, arch: str) -> Counts:
    warps = targets.resident_warps(arch, figures["registers"], figures["threads"])
    return Counts(**figures, warps=warps)


def _kernel_from(fields: dict[str, Any], module: str) -> Kernel:
    return replace(
        Kernel(**fields),
        module=module,
        before=Counts(**fields["before"]),
        after=Counts(**fields["after"]),
        obstacles=tuple(Obstacle(**each) for each in fields["obstacles"]),
    )


@dataclass(frozen=True)
class Measurer:
    assembler: Assembler
    flags: tuple[str, ...]
    arch: str | None

    def arch_for(self, module: Module) -> str:
        return self.arch or self.assembler.arch_for(module.target)

    def original(self, module: Module) -> bytes:
        """As ptxas takes it: -O0 removes a BOM, a trailing NUL and the like."""
        tidied = ptxopt.run(module.path.read_bytes(), "-O0").ptx
        return targets.retargeted(tidied, self.arch_for(module))

    def _assemble(self, ptx: bytes, arch: str) -> tuple[Assembly, dict[str, sass.Figures]]:
        assembly = self.assembler.assemble(ptx, arch)
        return assembly, assembly.functions()

    def _count(
        self, old: bytes, new: bytes, alone: bytes, arch: str, threads: int
    ) -> tuple[dict[str, Counts], dict[str, Counts]]:
        """Before and after. `alone` is `new` without fallbacks; equal texts are assembled once."""
        with ThreadPoolExecutor(threads) as pool:
            jobs = {
                ptx: pool.submit(self._assemble, ptx, arch)
                for ptx in dict.fromkeys((old, new, alone))
            }
        assembly, before = jobs[old].result()
        try:
            after = fast_paths.combined(jobs[new].result()[1], jobs[alone].result()[1])
        except AssemblyError as error:
            raise AssemblyError(
                f"only the optimized version, which is a fault in ptxopt: {error}"
            ) from error
        names = sass.kernels_in(assembly.log)
        return (
            {name: counts_of(before[name], arch) for name in names},
            {name: counts_of(after[name], arch) for name in names},
        )

    def _describe(self, module: Module, threads: int) -> dict[str, Any]:
        original, arch = self.original(module), self.arch_for(module)
        result = ptxopt.run(original, *self.flags, "--remarks")
        alone = result.ptx
        if fast_paths.has_fallback(result.ptx):
            alone = ptxopt.run(original, *self.flags, fast_paths.WITHOUT_FALLBACK).ptx
        before, after = self._count(original, result.ptx, alone, arch, threads)
        old, new = Functions(original), Functions(result.ptx)
        diff: Callable[[str], str] = functools.cache(lambda name: diff_of(name, old, new))
        trials = Trials(original, self.flags, result.remarks)
        kernels = [
            Kernel(
                name,
                ptxopt.demangle(name),
                "",
                arch,
                before[name],
                after[name],
                "".join(map(diff, new.reached_from(name))) if result.ptx != original else "",
                trials.obstacles(new.reached_from(name), after[name]),
                fast_paths.reaches_fallback(new, name),
            )
            for name in sorted(before)
        ]
        warnings = [each.text for each in result.warnings if each.text.startswith("--")]
        return {"kernels": list(map(asdict, kernels)), "warnings": warnings}

    def measure(self, module: Module, threads: int = 1) -> Measured:
        tools = toolkit.version_of(self.assembler.ptxas)
        key = digest(_own_digest(), tools, self.arch_for(module), module.digest, *self.flags)
        try:
            found = self.assembler.store.remembered(
                "module", key, lambda: self._describe(module, threads)
            )
        except ptxopt.Error as error:
            return Measured(failure=f"ptxopt refuses it: {error}")
        except AssemblyError as error:
            first = str(error).partition("\n")[0]
            return Measured(
                failure=TOO_NEW
                if "Unsupported .version" in str(error)
                else f"Assembling failed: {first}"
            )
        kernels = tuple(_kernel_from(fields, module.name) for fields in found["kernels"])
        return Measured(kernels, tuple(found["warnings"]))
