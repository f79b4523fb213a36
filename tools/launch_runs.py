"""Comparing kernels on many launches each, of which some may not finish."""

from dataclasses import dataclass, field
from typing import Any

from tools import cache
from tools.checker import Checker
from tools.generator.launches import BLOCKS
from tools.process import DevError

FLAGS = (f"--blocks={BLOCKS}", "--steps=4000")


def launch_file(launches: list[str]) -> str:
    return "\n".join(["version 1", *launches])


def sides_run(record: dict[str, Any]) -> set[str]:
    """Which of `fast path` and `fallback` a compared trial took, by ptxopt-check's record."""
    return set()


@dataclass
class Runs:
    """What one kernel did on its launches."""

    compared: int = 0
    sides: set[str] = field(default_factory=set)
    dumps: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By launch, under --dump."""
    difference: str = ""
    launch: str = ""
    """The one that showed it."""


@dataclass
class Launcher:
    checker: Checker
    launches: dict[str, list[str]]
    """By kernel, as text. One that the input does not finish is dropped for good."""

    def _account(self, runs: Runs, record: dict[str, Any], waiting: list[str]) -> list[str]:
        """ptxopt-check stops at such a launch. Returns those after it."""
        trials, reason = record["trials"], record.get("reason", "")
        begun = sum(trials.values())
        runs.compared += trials["compared"]
        runs.sides |= sides_run(record)
        # Only a loop that has lost its end takes eight times the steps of the input.
        if record["verdict"] == "differ" or reason.startswith("in the second module"):
            runs.difference, runs.launch = reason, waiting[begun - 1]
            return []
        if begun == trials["compared"]:
            return []
        self.launches[record["function"]].remove(waiting[begun - 1])
        return waiting[begun:]

    def compare(
        self, before: bytes, after: bytes, names: list[str], *flags: str
    ) -> dict[str, Runs]:
        results = {name: Runs() for name in names}
        waiting = {name: list(self.launches[name]) for name in names}
        while waiting := {name: launches for name, launches in waiting.items() if launches}:
            with cache.scratch() as folder:
                texts = [text for launches in waiting.values() for text in launches]
                (folder / "k.launch").write_text(launch_file(texts))
                chosen = [f"--launch={folder / 'k.launch'}", *(f"--kernel={k}" for k in waiting)]
                comparison = self.checker(before, after, *FLAGS, *chosen, *flags)
            dumped = {name: iter(launches) for name, launches in waiting.items()}
            for trial in comparison.trials:
                results[trial["function"]].dumps[next(dumped[trial["function"]])] = trial
            if missing := waiting.keys() - comparison.records.keys():
                raise DevError(f"the module has no kernel {min(missing)}")
            for name, launches in waiting.items():
                waiting[name] = self._account(results[name], comparison.records[name], launches)
        return results
