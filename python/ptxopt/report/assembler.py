"""What ptxas makes of a module. Results are kept by content, as ptxas is the slow step."""

import gzip
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ptxopt.report import sass, targets, toolkit
from ptxopt.report.errors import AssemblyError
from ptxopt.report.functions import block_sizes
from ptxopt.report.store import Store, digest

NEEDS_LINKING = re.compile(r"Unresolved extern|Unresolved symbol", re.IGNORECASE)


@dataclass(frozen=True)
class Assembler:
    ptxas: Path
    nvdisasm: Path
    store: Store

    def arch_for(self, target: str) -> str:
        """The target itself, unless ptxas no longer has it."""
        oldest = min(map(targets.number_of, toolkit.targets_of(self.ptxas)), default=0)
        return targets.FOR_OLD_TARGETS if targets.number_of(target) < oldest else target

    def assemble(self, ptx: bytes, arch: str, relocatable: bool | None = None) -> "Assembly":
        """`relocatable` is ptxas's -c, which costs registers; None uses it only where it must."""
        flags = ["-v", f"-arch={arch}", *(["-c"] if relocatable else [])]
        key = digest(toolkit.version_of(self.ptxas), *flags, ptx)
        status, log = self.store.remembered("ptxas", key, lambda: self._run(ptx, flags, key))
        if relocatable is None and NEEDS_LINKING.search(log):
            return self.assemble(ptx, arch, relocatable=True)
        if status != 0:
            errors = [line for line in log.splitlines() if re.search(r"\b(error|fatal)\b", line)]
            raise AssemblyError("\n".join(errors[:5]) or log)
        made = Assembly(self, key, log, bool(relocatable), block_sizes(ptx))
        if not made.has_cubin():
            self._run(ptx, flags, key)
        return made

    def _run(self, ptx: bytes, flags: list[str], key: str) -> tuple[int, str]:
        with self.store.scratch() as folder:
            (folder / "module.ptx").write_bytes(ptx)
            done = toolkit.run(self.ptxas, *flags, "module.ptx", "-o", "module.cubin", cwd=folder)
            log = done.stdout + done.stderr
            # Only what ptxas says of the module will be the same next time.
            if done.returncode < 0 or re.search("Memory allocation|Could not (open|write)", log):
                raise AssemblyError(f"ptxas ended with status {done.returncode}. {log[-500:]}")
            if done.returncode == 0:
                cubin = gzip.compress((folder / "module.cubin").read_bytes(), compresslevel=1)
                self.store.write(self.store.entry("cubin", key), cubin)
        return done.returncode, log


@dataclass(frozen=True)
class Assembly:
    assembler: Assembler
    key: str
    log: str
    is_relocatable: bool
    block_sizes: dict[str, int]

    def cubin(self) -> bytes:
        return gzip.decompress(self.assembler.store.entry("cubin", self.key).read_bytes())

    def has_cubin(self) -> bool:
        """The store may have kept the log, and lost or damaged this."""
        try:
            return bool(self.cubin())
        except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error):
            return False

    def listing(self) -> str:
        with self.assembler.store.scratch() as folder:
            (folder / "module.cubin").write_bytes(self.cubin())
            done = toolkit.run(self.assembler.nvdisasm, "-c", "-ndf", "module.cubin", cwd=folder)
        if done.returncode != 0:
            raise AssemblyError(f"nvdisasm, which must be as new as ptxas: {done.stderr.strip()}")
        return done.stdout

    def resources(self) -> dict[str, sass.Figures]:
        """The figures that need no disassembly."""
        functions = sass.resources(self.log)
        for name in functions.keys() & self.block_sizes.keys():
            functions[name]["threads"] = self.block_sizes[name]
        return functions

    def functions(self) -> dict[str, sass.Figures]:
        """All figures of each function. A callee linked into a kernel counts with that kernel."""
        counts = self.assembler.store.remembered(
            "counts",
            digest(sass.METHOD, self.cubin()),
            lambda: sass.count_instructions(self.listing()),
        )
        functions = self.resources()
        for name, figures in counts.items():
            functions.setdefault(name, Counter()).update(figures, whole=figures["instructions"])
        return functions
