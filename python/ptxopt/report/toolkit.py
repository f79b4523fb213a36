"""NVIDIA's programs: those of its wheels where they are installed, and else those on PATH."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ptxopt.report.errors import ReportError


def find(name: str) -> Path:
    # The wheels' folder is named after the release, as in nvidia/cu13/bin.
    folders = [at for root in sys.path for at in sorted(Path(root).glob("nvidia/cu*/bin"))[::-1]]
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if not found:
        raise ReportError(
            f"{name} was not found. Run `pip install 'ptxopt[report]'`, which brings it from "
            "NVIDIA's wheels, or put a CUDA toolkit's bin folder on PATH"
        )
    return Path(found).absolute()


def run(*command: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False
    )


@functools.cache
def version_of(program: Path) -> str:
    return run(program, "--version").stdout


def release_of(program: Path) -> str:
    found = re.search(r"release (\d+\.\d+)", version_of(program))
    return found[1] if found else "of unknown release"


@functools.cache
def targets_of(ptxas: Path) -> frozenset[str]:
    return frozenset(re.findall(r"'(sm_\d+[a-z]?)'", run(ptxas, "--help").stdout))
