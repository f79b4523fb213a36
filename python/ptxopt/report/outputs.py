"""The files that ptxopt-report writes. None of them may replace an input."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import ptxopt
from ptxopt.report.errors import ReportError
from ptxopt.report.inputs import Module
from ptxopt.report.measure import Measurer

LONGEST_STEM = 200


def check_writable(path: Path, inputs: Collection[Path]) -> None:
    """Says so before the long part of the run."""
    if path.resolve() in inputs:
        raise ReportError(f"{path} is an input, and would be overwritten")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ReportError(f"cannot write {path}: it must be a file in a folder that can be written")


def saved_paths(folder: Path, modules: Sequence[Module]) -> dict[Module, tuple[Path, Path]]:
    """Makes the folder, and names each module's two files in it."""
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
    paths[0].write_bytes(original)
    paths[1].write_bytes(ptxopt.run(original, *measurer.flags).ptx)
