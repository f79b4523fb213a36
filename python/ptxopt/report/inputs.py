"""Takes the PTX out of executables, libraries, objects, wheels and folders."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ptxopt.report import targets, toolkit
from ptxopt.report.errors import NoPtxError, ReportError
from ptxopt.report.functions import kernel_names
from ptxopt.report.store import digest

BINARIES = (b"\x7fELF", b"!<arch>\n", b"\x50\xed\x55\xba")
ZIP = b"PK\x03\x04"
ADD_PTX = (
    "Build it with PTX: give nvcc -gencode arch=compute_90,code=compute_90 (for your GPU), "
    "or leave -real out of CMAKE_CUDA_ARCHITECTURES, and do not use -dlto"
)


@dataclass(frozen=True)
class Module:
    name: str
    path: Path
    target: str
    kernels: frozenset[str]
    digest: str
    size: int


def read_module(name: str, path: Path) -> Module:
    ptx = path.read_bytes()
    return Module(
        name, path, targets.target_of(ptx), frozenset(kernel_names(ptx)), digest(ptx), len(ptx)
    )


def one_target(modules: list[Module], arch: str | None) -> list[Module]:
    """Each source's module for its newest target, or for the one that `arch` runs."""

    def preference(target: str) -> tuple[bool, bool, int, str]:
        number = targets.number_of(target)
        # A target with a suffix runs on no later GPU.
        runs = (
            not arch
            or target == arch
            or (number <= targets.number_of(arch) and target[-1:].isdigit())
        )
        return target == arch, runs, number if runs else -number, target

    chosen: list[Module] = []
    for target in sorted({module.target for module in modules}, key=preference, reverse=True):
        seen = frozenset().union(*(module.kernels for module in chosen))
        # Sources share a few kernels of their headers, and one source's versions nearly all.
        chosen += [
            module
            for module in modules
            if module.target == target and 2 * len(module.kernels & seen) < len(module.kernels)
        ]
    return chosen


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


@dataclass
class Extractor:
    """Writes what it takes out into `folder`."""

    folder: Path
    arch: str | None
    seen: set[Path] = field(default_factory=set)
    has_machine_code: bool = False
    """In a binary that has no PTX."""

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _from_binary(self, name: str, path: Path) -> list[Module]:
        cuobjdump, folder = toolkit.find("cuobjdump"), self._new_folder()
        done = toolkit.run(cuobjdump, "-xptx", "all", path.absolute(), cwd=folder)
        if done.returncode != 0 and "does not contain device code" not in done.stderr:
            raise ReportError(f"cuobjdump cannot read {name}: {done.stderr.strip()}")
        numbered = {int(re.findall(r"\.(\d+)\.sm_", at.name)[-1]): at for at in folder.iterdir()}
        self.has_machine_code |= done.returncode == 0 and not numbered
        return one_target(
            [read_module(f"{name}.{n}", numbered[n]) for n in sorted(numbered)], self.arch
        )

    def _from_wheel(self, name: str, path: Path) -> Iterator[Module]:
        try:
            with zipfile.ZipFile(path) as wheel:
                for member in wheel.infolist():
                    with wheel.open(member) as source:
                        start = source.read(8)
                        if not (start.startswith(BINARIES) or member.filename.endswith(".ptx")):
                            continue
                        copy = self._new_folder() / "member"
                        with copy.open("wb") as target:
                            target.write(start)
                            shutil.copyfileobj(source, target)
                    yield from self._from_file(member.filename, copy)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise ReportError(f"{name} is a damaged wheel: {error}") from error

    def _from_file(self, name: str, path: Path) -> list[Module]:
        if path.resolve() in self.seen:
            return []
        self.seen.add(path.resolve())
        start = _start_of(path)
        if start.startswith(BINARIES):
            return self._from_binary(name, path)
        if start.startswith(ZIP):
            return list(self._from_wheel(name, path))
        return [read_module(name.removesuffix(".ptx"), path)]

    def _from_folder(self, folder: Path) -> Iterator[Module]:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and (
                path.suffix in (".ptx", ".whl") or _start_of(path).startswith(BINARIES)
            ):
                yield from self._from_file(str(path.relative_to(folder)), path)

    def modules(self, path: Path) -> list[Module]:
        """Raises a ReportError that says what to do, if the input has none."""
        if path.resolve() in self.seen:
            return []
        self.has_machine_code = False
        found = list(self._from_folder(path)) if path.is_dir() else self._from_file(path.name, path)
        if found and not any(module.target for module in found):
            raise NoPtxError(f"{path} is neither PTX nor a program, library, object or wheel")
        if not found and self.has_machine_code:
            raise NoPtxError(f"{path} has no kernels as PTX, only as machine code. {ADD_PTX}")
        if not found:
            raise NoPtxError(
                f"{path} has no CUDA kernels. If it loads them from a shared library, name that "
                "library; if it compiles them at run time, name a folder of their PTX"
            )
        return found
