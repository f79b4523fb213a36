"""The files that ptxopt-report writes. None of them may replace an input."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import ptxopt
from ptxopt.report.errors import ReportError
from ptxopt.report.inputs import Module, identity, start_of
from ptxopt.report.measure import Measurer

LONGEST_STEM = 200
DOCTYPE = b"<!doctype html"


def _check_writable(path: Path, inputs: Collection[tuple[int, int]]) -> None:
    if path.exists() and identity(path) in inputs:
        raise ReportError(f"{path} is an input, and would be overwritten")
    is_allowed = os.access(path if path.exists() else path.parent, os.W_OK)
    if path.is_dir() or not path.parent.is_dir() or not is_allowed:
        raise ReportError(f"cannot write {path}: it must be a file in a folder that can be written")


def _may_hold_a_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm") or not path.is_file():
        return True
    return start_of(path, len(DOCTYPE)).lower() in (b"", DOCTYPE)


def check(page: Path | None, saved: Collection[Path], inputs: Collection[tuple[int, int]]) -> None:
    """Refuses the outputs before the long part of the run."""
    for path in filter(None, [page, *saved]):
        _check_writable(path, inputs)
    # `--html a.so b.so` takes a.so for the page.
    if page and not _may_hold_a_page(page):
        raise ReportError(f"{page} is no page, and --html would overwrite it; give --html=FILE")
    if page and os.path.realpath(page) in map(os.path.realpath, saved):
        raise ReportError(f"both --html and --save would write {page}")


def write(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise ReportError(f"cannot write {path}: {error.strerror}") from error


def saved_paths(folder: Path, modules: Sequence[Module]) -> dict[Module, tuple[Path, Path]]:
    """Makes the folder, and names each module's two files in it."""
    if folder.exists() and not folder.is_dir():
        raise ReportError(f"--save takes a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    stems: dict[str, Module] = {}
    for number, module in enumerate(modules):
        stem = re.sub(r"[^\w.+-]", "_", module.name, flags=re.ASCII)[-LONGEST_STEM:].lstrip(".")
        while stem in stems:
            stem += f"-{number}"
        stems[stem] = module
    return {
        module: (folder / f"{stem}.before.ptx", folder / f"{stem}.after.ptx")
        for stem, module in stems.items()
    }


def save(measurer: Measurer, module: Module, paths: tuple[Path, Path]) -> None:
    original = measurer.original(module)
    write(paths[0], original)
    write(paths[1], ptxopt.run(original, *measurer.flags).ptx)
