"""Running build/ptxopt-check."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tools import cache
from tools.process import DevError, attempt

STATUSES = {0: "agree", 1: "differ", 3: "inconclusive"}


@dataclass(frozen=True)
class Comparison:
    verdict: str
    report: str

    def verdicts(self) -> dict[str, str]:
        """Each kernel's verdict: a value of STATUSES."""
        raise NotImplementedError

    def counts(self) -> dict[str, tuple[Counter[str], Counter[str]]]:
        """With --counts: what each kernel executed, before and after."""
        raise NotImplementedError


@dataclass(frozen=True)
class Checker:
    build: Path

    def __call__(self, before: bytes, after: bytes, *flags: str) -> Comparison:
        with cache.scratch() as folder:
            (folder / "before.ptx").write_bytes(before)
            (folder / "after.ptx").write_bytes(after)
            command = [str(self.build / "ptxopt-check"), *flags, "before.ptx", "after.ptx"]
            done = attempt(command, cwd=folder)
        report = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode not in STATUSES:
            raise DevError(f"ptxopt-check ended with status {done.returncode}: {report[-3000:]}")
        return Comparison(STATUSES[done.returncode], report)
