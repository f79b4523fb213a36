"""What a new user's first report costs, beside the NVIDIA programs that it has to run."""

import os
import resource
import sys
import time
import venv
from pathlib import Path

from tools import cache
from tools.corpus.applications import XGBOOST_WHEEL
from tools.paths import ROOT
from tools.process import JOBS, DevError, output_of, succeeds
from tools.table import table_text

TIMED = """#!/bin/bash
TIMEFORMAT='%U %S'
{ time "$0.untimed" "$@" 2>&3; } 3>&2 2>>"$TIMES"
"""


def _installed(folder: Path) -> Path:
    """An environment's programs. Its ptxas and nvdisasm add their CPU times to $TIMES."""
    venv.create(folder, with_pip=True, symlinks=True)
    output_of(["env", "-u", "PYTHONPATH", folder / "bin/pip", "install", f"{ROOT}[report]"])
    for name in ("ptxas", "nvdisasm"):
        (program,) = folder.glob(f"lib/*/site-packages/nvidia/*/bin/{name}")
        program.rename(f"{program}.untimed")
        program.write_text(TIMED)
        program.chmod(0o755)
    return folder / "bin"


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _seconds(programs: Path, wheel: Path) -> tuple[float, float]:
    """Elapsed and on the CPU, with nothing on PATH but the environment."""
    folder = wheel.parent
    alone = [f"PATH={programs}", f"PTXOPT_CACHE={folder / 'cache'}", f"TIMES={folder / 'times'}"]
    report = ["ptxopt-report", f"--jobs={JOBS}", "--html=report.html", os.fspath(wheel)]
    start, cpu = time.monotonic(), _cpu_of_children()
    if not succeeds(["env", "-i", *alone, *report], cwd=folder):
        raise DevError("ptxopt-report failed")
    return time.monotonic() - start, _cpu_of_children() - cpu


def times(_programs: Path) -> str:
    """It installs the package as users do, and so makes its own build."""
    with cache.scratch() as folder:
        programs = _installed(folder / "venv")
        download = ["pip", "download", "--no-deps", "--dest", os.fspath(folder), XGBOOST_WHEEL]
        output_of([sys.executable, "-m", *download])
        (wheel,) = folder.glob("*.whl")
        elapsed, cpu = _seconds(programs, wheel)
        theirs = sum(map(float, (folder / "times").read_text().split()))
        again, _ = _seconds(programs, wheel)
    shared = theirs / JOBS
    return table_text(
        ["seconds", "ptxas and nvdisasm", "first run", "ratio", "second run"],
        [
            ["CPU", f"{theirs:,.0f}", f"{cpu:,.0f}", f"{cpu / theirs:.2f}", ""],
            [
                f"elapsed, on {JOBS} cores",
                *(f"{shared:,.0f}", f"{elapsed:,.0f}", f"{elapsed / shared:.2f}", f"{again:.0f}"),
            ],
        ],
    )
