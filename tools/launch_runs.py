"""Comparing kernels on many launches each, of which some may not finish."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from tools import cache
from tools.checker import Checker, Comparison
from tools.generator.launches import BLOCKS
from tools.optimizer import versioned_kernels
from tools.process import DevError

SIDES = {"fast path": ("$ptxopt_tuned", "local"), "fallback": ("$ptxopt_fallback", "shared")}


def launch_file(launches: list[str]) -> str:
    return "\n".join(["version 1", *launches])


@dataclass
class Runs:
    """What one kernel did on its launches."""

    compared: int = 0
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
    steps: int = 4000
    """For one thread. Many loops run nearly for ever on some launch."""

    def _check(
        self, before: bytes, after: bytes, given: dict[str, list[str]], *flags: str
    ) -> Comparison:
        limits = (f"--blocks={BLOCKS}", f"--steps={self.steps}")
        with cache.scratch() as folder:
            texts = [text for launches in given.values() for text in launches]
            (folder / "k.launch").write_text(launch_file(texts))
            chosen = [f"--launch={folder / 'k.launch'}", *(f"--kernel={name}" for name in given)]
            return self.checker(before, after, *limits, *chosen, *flags)

    def _account(self, runs: Runs, record: dict[str, Any], waiting: list[str]) -> list[str]:
        """ptxopt-check stops at such a launch. Returns those after it."""
        trials, reason = record["trials"], record.get("reason", "")
        begun = sum(trials.values())
        runs.compared += trials["compared"]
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
            comparison = self._check(before, after, waiting, *flags)
            dumped = {name: iter(launches) for name, launches in waiting.items()}
            for trial in comparison.trials:
                results[trial["function"]].dumps[next(dumped[trial["function"]])] = trial
            if missing := waiting.keys() - comparison.records.keys():
                raise DevError(f"the module has no kernel {min(missing)}")
            for name, launches in waiting.items():
                waiting[name] = self._account(results[name], comparison.records[name], launches)
        return results

    def sides(self, output: bytes) -> Counter[str]:
        """How many kernels with launches are `versioned`, and take the `fast path` and the
        `fallback` on some launch that is left. Each side ends early, at a counted store."""
        names = sorted(versioned_kernels(output) & self.launches.keys())
        counts = Counter(versioned=len(names))
        waiting = {name: self.launches[name] for name in names if self.launches[name]}
        for label, space in SIDES.values():
            mark = f"{{ .{space} .b32 mark; st.{space}.b32 [mark], 0; }} ret;"
            output = output.replace(f"{label}:".encode(), f"{label}: {mark}".encode())
        records = self._check(output, output, waiting, "--counts").records if waiting else {}
        for side, (_, space) in SIDES.items():
            counts[side] = sum(records[name]["after"][f"{space}_stores"] > 0 for name in waiting)
        return counts
