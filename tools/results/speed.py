"""The benchmark's tables."""

import os
import platform
import re
from pathlib import Path

from tools import build, corpus
from tools.benchmark import PARTS, RUNS, Bench, build_times
from tools.table import table_text


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"Measured on {model[1] if model else platform.machine()}, {os.cpu_count()} cores.\n"


def benchmark(_programs: Path) -> str:
    """It makes its own build, for release."""
    with build.frozen(build.release, "ptxopt") as folder:
        bench = Bench(folder / "ptxopt", [], RUNS, "*", folder)
        parts = [list(part(bench)) for part in PARTS.values()]
    return "\n".join([_machine(), *(table_text(header, rows) for header, *rows in parts)])


def builds_with_fast_paths(_programs: Path) -> str:
    modules = corpus.modules(["application-sample"])
    with build.frozen(build.release, "ptxopt", "ptxopt-ptxas") as folder:
        header, *rows = build_times(folder, modules, "-O3")
    return table_text(header, rows)
