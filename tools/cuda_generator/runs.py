"""Generated kernels on ptxopt-check's executor, against the host."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tools import cache
from tools.checker import Checker, Comparison
from tools.cuda_generator import modules, sources
from tools.cuda_generator.kernel import Kernel
from tools.cuda_generator.modules import Part
from tools.process import DevError


class Seeded(Protocol):
    @property
    def seed(self) -> int: ...


Item = TypeVar("Item", bound=Seeded)
Result = TypeVar("Result")
LAUNCH_LINE = re.compile(r"the launch on line \d+ stops: ")


@dataclass(frozen=True)
class Case:
    """A kernel as one producer compiled it."""

    kernel: Kernel
    original: Part
    expected: bytes
    """Its buffers after the host has run it."""

    @property
    def seed(self) -> int:
        return self.kernel.seed


def halving(
    work: Callable[[Sequence[Item]], dict[int, Result]], cases: Sequence[Item]
) -> dict[int, Result | str]:
    """The results of `work` by seed, or its error for each kernel on which it fails."""
    try:
        return dict(work(cases)) if cases else {}
    except DevError as error:
        if len(cases) == 1:
            return {cases[0].seed: str(error).strip()}
    return halving(work, cases[: len(cases) // 2]) | halving(work, cases[len(cases) // 2 :])


def _difference(case: Case, trial: dict[str, Any]) -> str:
    """The first word of the buffers that the executor and the host leave unlike."""
    size = 4 * sources.WORDS
    for number, buffer in enumerate(trial["buffers"][: case.kernel.buffers]):
        ours, theirs = sources.initial_contents(number).hex(), case.expected[number * size :][:size]
        for address, text in trial["written"]:
            at = 2 * (address - buffer["address"])
            if 0 <= at < len(ours):
                ours = ours[:at] + text + ours[at + len(text) :]
        if ours != theirs.hex():
            pairs = ((ours[8 * n :][:8], theirs.hex()[8 * n :][:8]) for n in range(sources.WORDS))
            word, (a, b) = next((n, pair) for n, pair in enumerate(pairs) if pair[0] != pair[1])
            return f"word {word} of {buffer['name']} has the bytes {a}, and on the host {b}"
    return ""


@dataclass(frozen=True)
class Executor:
    checker: Checker

    def _run(
        self, cases: Sequence[Case], before: list[Part], after: list[Part], *flags: str
    ) -> Comparison:
        with cache.scratch() as folder:
            (folder / "k.launch").write_text(sources.launch_file([case.kernel for case in cases]))
            flags += (f"--launch={folder / 'k.launch'}", "--kernel=k*_main")
            return self.checker(modules.join(before), modules.join(after), *flags)

    def against_host(self, cases: Sequence[Case], parts: Mapping[int, Part]) -> dict[int, str]:
        """By seed: how the kernel faults or differs from the host, or else an empty string."""

        def work(some: Sequence[Case]) -> dict[int, str]:
            chosen = [parts[case.seed] for case in some]
            comparison = self._run(some, chosen, chosen, "--dump")
            trials = {trial["function"]: trial for trial in comparison.trials}
            return {
                case.seed: _difference(case, trials[case.kernel.name])
                if case.kernel.name in trials
                else LAUNCH_LINE.sub("", comparison.records[case.kernel.name]["reason"])
                for case in some
            }

        return halving(work, cases)

    def against_input(self, cases: Sequence[Case], parts: Mapping[int, Part]) -> dict[int, str]:
        """The same for ptxopt-check's own comparison, which also sees a needless access."""

        def work(some: Sequence[Case]) -> dict[int, str]:
            before, after = [case.original for case in some], [parts[case.seed] for case in some]
            records = self._run(some, before, after).records
            found = {case.seed: records[case.kernel.name] for case in some}
            return {s: r["reason"] if r["verdict"] == "differ" else "" for s, r in found.items()}

        return halving(work, cases)

    def breaks(self, case: Case, promise: str) -> bool:
        """Whether the producer's PTX breaks a promise on this launch."""
        comparison = self._run([case], [case.original], [case.original], promise)
        return bool(comparison.records[case.kernel.name]["trials"]["broke_promise"])
