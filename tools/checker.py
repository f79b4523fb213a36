"""Running build/ptxopt-check."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools import cache
from tools.process import DevError, attempt

STATUSES = {0: "agree", 1: "differ", 3: "inconclusive"}
QUICK = ("--steps=2500", "--threads=32")
"""For generated kernels, which are small: long loops and large blocks show nothing more."""


def _with_totals(counts: dict[str, int]) -> Counter[str]:
    """Adds `loads` and `stores`: the accesses that may reach global memory."""
    kinds = ("loads", "stores")
    totals = {kind: counts[f"global_{kind}"] + counts[f"generic_{kind}"] for kind in kinds}
    return Counter(counts | totals)


@dataclass(frozen=True)
class Comparison:
    verdict: str
    report: str
    records: dict[str, dict[str, Any]]
    """What --json prints, by function."""
    trials: list[dict[str, Any]]
    """What --dump adds."""

    def verdicts(self) -> dict[str, str]:
        """Each kernel's verdict: a value of STATUSES."""
        return {name: record["verdict"] for name, record in self.records.items()}

    def runs_alike(self, name: str) -> bool:
        """Whether it agrees, or is inconclusive only because some of the changes did not run."""
        record = self.records[name]
        return bool(record["verdict"] == "agree" or record.get("partial"))

    def counts(self) -> dict[str, tuple[Counter[str], Counter[str]]]:
        """With --counts: what each kernel executed, before and after."""
        return {
            name: (_with_totals(record["before"]), _with_totals(record["after"]))
            for name, record in self.records.items()
        }


@dataclass(frozen=True)
class Checker:
    build: Path

    def __call__(self, before: bytes, after: bytes, *flags: str) -> Comparison:
        with cache.scratch() as folder:
            (folder / "before.ptx").write_bytes(before)
            (folder / "after.ptx").write_bytes(after)
            command = [
                str(self.build / "ptxopt-check"),
                "--json",
                *flags,
                "before.ptx",
                "after.ptx",
            ]
            done = attempt(command, cwd=folder)
        report = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode not in STATUSES:
            raise DevError(f"ptxopt-check ended with status {done.returncode}: {report[-3000:]}")
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        records = {line["function"]: line for line in lines if "verdict" in line}
        trials = [line for line in lines if "verdict" not in line]
        return Comparison(STATUSES[done.returncode], report, records, trials)
