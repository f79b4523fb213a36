"""The Criterion program that holds cases, traps and twins to their directives."""

from collections.abc import Iterable
from pathlib import Path

from tools.process import JOBS, Command

PROGRAM = "tests/expectations/cases"


def command(build: Path, files: Iterable[str | Path], *options: str) -> Command:
    """With no file, it runs all that are under the current folder, which must be tests/."""
    return [build / PROGRAM, f"--jobs={JOBS}", *options, *files]
