"""Takes the PTX out of executables, libraries, objects, wheels and folders."""

import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ptxopt.report import targets, toolkit
from ptxopt.report.errors import NoPtxError, UnreadableError
from ptxopt.report.functions import kernel_names
from ptxopt.report.store import digest

ARCHIVE, THIN_ARCHIVE = b"!<arch>\n", b"!<thin>\n"
BINARIES = (b"\x7fELF", ARCHIVE, THIN_ARCHIVE, b"\x50\xed\x55\xba")
ELF64 = b"\x7fELF\x02\x01"
ELF64_SECTIONS = struct.Struct("<40xQ10xHH2x")
"""The header's e_shoff, e_shentsize and e_shnum."""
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


def start_of(path: Path, size: int = 8) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file, hard links too."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_cut_short(path: Path) -> bool:
    """cuobjdump would only say that such a file has no device code."""
    header = start_of(path, ELF64_SECTIONS.size)
    if not header.startswith(ELF64):
        return False
    if len(header) < ELF64_SECTIONS.size:
        return True
    offset, size, count = ELF64_SECTIONS.unpack(header)
    return bool(offset + size * count > path.stat().st_size)


@dataclass
class Extractor:
    """Writes what it takes out into `folder`."""

    folder: Path
    arch: str | None
    seen: set[tuple[int, int]] = field(default_factory=set)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Files in folders and wheels that cannot be read, each with the reason."""
    has_machine_code: bool = False
    """In a binary that has no PTX."""

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _from_binary(self, name: str, path: Path) -> list[Module]:
        if _is_cut_short(path):
            raise UnreadableError("it is cut short")
        # cuobjdump refuses an archive with no members, such as glibc's libpthread.a.
        if start_of(path, len(ARCHIVE) + 1) == ARCHIVE:
            return []
        if start_of(path) == THIN_ARCHIVE:
            raise UnreadableError("cuobjdump takes no thin archive; name its objects instead")
        cuobjdump, folder = toolkit.find("cuobjdump"), self._new_folder()
        # Without -all it passes over the PTX of what was linked with -rdc.
        done = toolkit.run(cuobjdump, "-all", "-xptx", "all", path.absolute(), cwd=folder)
        if done.returncode != 0 and "does not contain device code" not in done.stderr:
            raise UnreadableError(done.stderr.strip() or f"cuobjdump's status is {done.returncode}")
        numbered = {int(re.findall(r"\.(\d+)\.sm_", at.name)[-1]): at for at in folder.iterdir()}
        self.has_machine_code |= done.returncode == 0 and not numbered
        return one_target(
            [read_module(f"{name}.{n}", numbered[n]) for n in sorted(numbered)], self.arch
        )

    def _from_wheel(self, path: Path) -> Iterator[Module]:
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
                    yield from self._from_member(member.filename, copy)
        # A RuntimeError is for a password, or an unknown way to compress.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
            raise UnreadableError(f"it is a damaged wheel: {error}") from error

    def _from_file(self, name: str, path: Path) -> list[Module]:
        if identity(path) in self.seen:
            return []
        self.seen.add(identity(path))
        start = start_of(path)
        if start.startswith(BINARIES):
            return self._from_binary(name, path)
        if start.startswith(ZIP):
            return list(self._from_wheel(path))
        return [read_module(name.removesuffix(".ptx"), path)]

    def _from_member(self, name: str, path: Path) -> list[Module]:
        """One bad file among many does not stop the report."""
        try:
            is_wanted = name.endswith((".ptx", ".whl")) or start_of(path).startswith(BINARIES)
            return self._from_file(name, path) if is_wanted else []
        except UnreadableError as error:
            self.left_out.append((name, f"It cannot be read: {error}"))
        except PermissionError as error:
            self.left_out.append((name, f"It cannot be read: {error.strerror}"))
        return []

    def _from_folder(self, folder: Path) -> Iterator[Module]:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                yield from self._from_member(str(path.relative_to(folder)), path)

    def _from_input(self, path: Path) -> list[Module]:
        if path.is_dir():
            return list(self._from_folder(path))
        if not path.is_file():
            raise UnreadableError("it is a pipe or a device; save it to a file first")
        found = self._from_file(path.name, path)
        # Of what is named as PTX, ptxopt will say what is wrong: that it is UTF-16, for one.
        if path.suffix != ".ptx" and any(each.path == path and not each.target for each in found):
            raise NoPtxError(f"{path} is neither PTX nor a program, library, object or wheel")
        return found

    def modules(self, path: Path) -> list[Module]:
        """Raises a ReportError that says what to do, if the input has none."""
        if identity(path) in self.seen:
            return []
        self.has_machine_code = False
        left_out = len(self.left_out)
        try:
            found = self._from_input(path)
        except UnreadableError as error:
            raise UnreadableError(f"cannot read {path}: {error}") from error
        if len(self.left_out) > left_out:
            return found
        if not found and self.has_machine_code:
            raise NoPtxError(f"{path} has no kernels as PTX, only as machine code. {ADD_PTX}")
        if not found:
            raise NoPtxError(
                f"{path} has no CUDA kernels. If it loads them from a shared library, name that "
                "library; if it compiles them at run time, name a folder of their PTX"
            )
        return found
