"""Batches of such kernels through the producers, ptxopt and the executor.

An output must agree with its input on every launch. The input must agree with the host on those
that C++ defines.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from tools.checker import Checker
from tools.cuda_generator import builds, modules
from tools.cuda_generator.builds import BUILDS, Build
from tools.cuda_generator.findings import BATCH, Finding, Outcome, rewrites_in
from tools.cuda_generator.indices import sources
from tools.cuda_generator.indices.kernel import IndexKernel
from tools.cuda_generator.modules import Part
from tools.cuda_generator.runs import halving
from tools.generator.launches import Known, launches
from tools.launch_runs import Launcher, Runs, launch_file
from tools.optimizer import Optimizer, promises

TRAPS = ("-fsanitize=signed-integer-overflow,integer-divide-by-zero", "-fsanitize-trap=all")
STEPS = 30_000
"""Enough for the most trips that host.h allows, also without optimization."""
Stored = dict[tuple[str, int], int]
"""Words, by buffer and offset."""


@dataclass(frozen=True)
class Case:
    kernel: IndexKernel
    expected: dict[str, Stored | None]
    """By launch. None where C++ leaves the result undefined, and only the PTX has a meaning."""

    @property
    def seed(self) -> int:
        return self.kernel.seed


def _stored_on_host(line: str) -> Stored | None:
    if line.endswith("undefined"):
        return None
    stores = (item.split(":") for item in line.split())
    return {(buffer, int(offset)): int(word) for buffer, offset, word in stores}


def _stored_in(dump: dict[str, Any]) -> Stored:
    stored = {}
    for address, text in dump["written"]:
        buffer = max((b for b in dump["buffers"] if b["address"] <= address), key=_address)
        for at in range(0, len(text), 8):
            digits = text[at : at + 8]
            word = -1 if "?" in digits else int.from_bytes(bytes.fromhex(digits), "little")
            stored[buffer["name"], address - buffer["address"] + at // 2] = word
    return stored


def _address(buffer: dict[str, Any]) -> int:
    return int(buffer["address"])


def cases_of(seeds: Sequence[int], known: Known) -> list[Case]:
    """Without the launches that run long on the host, or leave a buffer."""
    batch = [sources.generate(seed) for seed in seeds]
    chosen = {k.seed: launches(k.seed, k.used, known) for k in batch}
    lines = iter(builds.host_output(sources.host_source(batch, chosen), *TRAPS).splitlines())
    cases = [Case(k, {}) for k in batch]
    for case in cases:
        for launch, line in zip(chosen[case.seed], lines, strict=False):
            if not line.endswith(("long", "stray")):
                case.expected[sources.launch_text(case.kernel, launch)] = _stored_on_host(line)
    return cases


@dataclass
class _Trial:
    """One batch, as one producer compiled it at one level."""

    fuzzer: "IndexFuzzer"
    build: Build
    originals: dict[int, Part]
    launcher: Launcher
    is_sampled: bool
    outcome: Outcome = field(default_factory=Outcome)
    rewrites: set[tuple[int | None, str]] = field(default_factory=set)
    seen: set[bytes] = field(default_factory=set)

    def _finding(
        self, case: Case, reason: str, launch: str, flags: Sequence[str], output: Part | None
    ) -> Finding:
        texts = sources.device_source([case.kernel]), launch_file([launch])
        original = self.originals[case.seed]
        return Finding(case.seed, self.build, *texts, original, reason, tuple(flags), output)

    def _compared(
        self, cases: Sequence[Case], parts: dict[int, Part], *flags: str
    ) -> dict[int, Runs | str]:
        def work(some: Sequence[Case]) -> dict[int, Runs]:
            before = modules.join(self.originals[case.seed] for case in some)
            after = modules.join(parts[case.seed] for case in some)
            runs = self.launcher.compare(before, after, [c.kernel.name for c in some], *flags)
            return {case.seed: runs[case.kernel.name] for case in some}

        return halving(work, cases)

    def _is_usable(self, case: Case, runs: Runs | str) -> bool:
        if isinstance(runs, str):
            self.outcome.unusable.append(self._finding(case, runs, "", (), None))
            return False
        for launch, expected in case.expected.items():
            dump = runs.dumps.get(launch)
            if expected is not None and (not dump or _stored_in(dump) != expected):
                reason = "it stores other words than the host" if dump else "it does not finish"
                self.outcome.unusable.append(self._finding(case, reason, launch, (), None))
                return False
        return True

    def _optimized(self, cases: Sequence[Case], flags: Sequence[str]) -> dict[int, Part | str]:
        def work(some: Sequence[Case]) -> dict[int, Part]:
            module = modules.join(self.originals[case.seed] for case in some)
            asked = ["--remarks=json"] if self.is_sampled else []
            output, remarks = self.fuzzer.optimize.run(module, *asked, *flags)
            self.rewrites |= rewrites_in(remarks)
            return modules.split(output)

        self.outcome.counts["optimized"] += len(cases)
        return halving(work, cases)

    def _round(self, cases: Sequence[Case], flags: Sequence[str]) -> list[Case]:
        """Returns the kernels that did not fail."""
        results = self._optimized(cases, flags)
        outputs = {seed: part for seed, part in results.items() if isinstance(part, Part)}
        new = [c for c in cases if c.seed in outputs and outputs[c.seed].own not in self.seen]
        self.seen.update(outputs[case.seed].own for case in new)
        self.outcome.counts["outputs"] += len(new)
        compared = self._compared(new, outputs, *promises(flags))
        sound = []
        for case in cases:
            output = outputs.get(case.seed)
            runs = compared.get(case.seed, Runs()) if output else str(results[case.seed])
            runs = Runs(difference=runs) if isinstance(runs, str) else runs
            self.outcome.counts["launches"] += runs.compared
            if runs.difference:
                finding = self._finding(case, runs.difference, runs.launch, flags, output)
                self.outcome.failures.append(finding)
            else:
                sound.append(case)
        if passed := [outputs[case.seed] for case in sound if case.seed in compared]:
            self.outcome.counts.update(self.launcher.sides(modules.join(passed)))
        return sound

    def run(self, cases: Sequence[Case], rounds: Sequence[Sequence[str]]) -> Outcome:
        self.outcome.counts["compiled"] = len(cases)
        self.outcome.counts["indices sampled"] = len(cases) * self.is_sampled
        self.seen = {part.own for part in self.originals.values()}
        alone = self._compared(cases, self.originals, "--dump")
        cases = [case for case in cases if self._is_usable(case, alone[case.seed])]
        for flags in rounds:
            cases = self._round(cases, [*flags, *self.fuzzer.flags])
        self.outcome.rewritten.update((name, "indices") for _, name in self.rewrites)
        return self.outcome


class IndexFuzzer:
    def __init__(self, optimize: Optimizer, checker: Checker, flags: Sequence[str] = ()) -> None:
        self.optimize = optimize
        self.checker = checker
        self.flags = tuple(flags)
        self.every_pass = optimize.every_pass()

    def _rounds(self, known: Known, turn: int) -> list[Sequence[str]]:
        """The last changes from build to build."""
        given = known.flag(sources.FIRST_SCALAR)
        others = (
            ("-O3", given),
            ("-O2",),
            ("-O3", self.every_pass, given),
            ("-O2", given),
            ("-O3", self.every_pass, "--restrict"),
        )
        return [("-O3",), ("-O3", self.every_pass), others[turn % len(others)]]

    def run(
        self, seeds: Sequence[int], chosen: Sequence[Build] = BUILDS, is_sampled: bool = False
    ) -> Outcome:
        """Seeds of one batch."""
        number = seeds[0] // BATCH
        known = Known.chosen(Random(f"known {number}"))
        cases = cases_of(seeds, known)
        source = sources.device_source([case.kernel for case in cases])
        outcome = Outcome(Counter(kernels=len(cases)))
        for build in chosen:
            originals = modules.split(builds.compiled(source, build))
            given = {case.kernel.name: list(case.expected) for case in cases}
            launcher = Launcher(self.checker, given, STEPS)
            trial = _Trial(self, build, originals, launcher, is_sampled)
            outcome.add(trial.run(cases, self._rounds(known, number + BUILDS.index(build))))
        return outcome
