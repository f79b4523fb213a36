"""Batches of kernels of pointers or arrays through the producers, ptxopt and the executor."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tools.checker import Checker
from tools.cuda_generator import arrays, builds, modules, promises, sources
from tools.cuda_generator.builds import BUILDS, Build
from tools.cuda_generator.findings import BATCH, Finding, Outcome, rewrites_in
from tools.cuda_generator.kernel import Kernel
from tools.cuda_generator.modules import Part
from tools.cuda_generator.promises import PROMISES, Promise
from tools.cuda_generator.runs import Case, Executor, halving
from tools.optimizer import Optimizer


def _rounds(cases: Sequence[Case], build: Build) -> Iterator[dict[int, list[Promise]]]:
    """What to promise, by seed: nothing, one promise alone, and all that the kernel keeps.

    The one changes from build to build, so each kernel is given each of its promises alone.
    """
    kept = {case.seed: promises.kept(case.kernel.traits) for case in cases}
    yield {seed: [] for seed in kept}
    alone = PROMISES[(cases[0].seed // BATCH + BUILDS.index(build)) % len(PROMISES)]
    yield {seed: [alone] for seed in kept if alone in kept[seed]}
    yield kept


@dataclass
class _Trial:
    """One batch, as one producer compiled it at one level."""

    fuzzer: "Fuzzer"
    build: Build
    level: tuple[str, ...]
    """The flags that all rounds share."""
    is_sampled: bool
    outcome: Outcome = field(default_factory=Outcome)
    rewrites: set[tuple[int | None, str, str]] = field(default_factory=set)
    seen: set[tuple[int, bytes]] = field(default_factory=set)
    ended: set[int] = field(default_factory=set)

    def _optimized(self, cases: Sequence[Case], flags: tuple[str, ...]) -> dict[int, Part | str]:
        def work(some: Sequence[Case]) -> dict[int, Part]:
            module = modules.join(case.original for case in some)
            asked = ["--remarks=json"] if self.is_sampled else []
            output, remarks = self.fuzzer.optimize.run(module, *asked, *self.level, *flags)
            column = self.fuzzer.column or ("promised" if flags else "plain")
            self.rewrites.update((seed, name, column) for seed, name in rewrites_in(remarks))
            return modules.split(output)

        self.outcome.counts["optimized"] += len(cases)
        return halving(work, cases)

    def _judge(self, case: Case, given: list[Promise], reason: str, output: Part | None) -> None:
        flaw = self.fuzzer.executor.against_host([case], {case.seed: case.original})[case.seed]
        texts = sources.device_source([case.kernel]), sources.launch_file([case.kernel])
        finding = Finding(case.seed, self.build, *texts, case.original, flaw)
        if flaw:
            self.outcome.unusable.append(finding)
            self.ended.add(case.seed)
            return
        flags = (*self.level, *(promise.flag for promise in given))
        finding = replace(finding, reason=reason, flags=flags, output=output)
        doubted = [each.flag for each in given if each.is_in_doubt(case.kernel.traits)]
        if output and any(self.fuzzer.executor.breaks(case, flag) for flag in doubted):
            self.outcome.set_aside.append(finding)
        else:
            self.outcome.failures.append(finding)
            self.ended.add(case.seed)

    def _round(self, cases: Sequence[Case], given: dict[int, list[Promise]]) -> None:
        groups: dict[tuple[str, ...], list[Case]] = {}
        for case in cases:
            groups.setdefault(tuple(each.flag for each in given[case.seed]), []).append(case)
        outputs: dict[int, Part] = {}
        for flags, group in groups.items():
            results = self._optimized(group, flags)
            for case in group:
                result = results[case.seed]
                if isinstance(result, str):
                    self._judge(case, given[case.seed], result, None)
                elif (case.seed, result.own) not in self.seen:
                    self.seen.add((case.seed, result.own))
                    outputs[case.seed] = result
        changed = [case for case in cases if case.seed in outputs]
        self.outcome.counts["outputs"] += len(changed)
        by_host = self.fuzzer.executor.against_host(changed, outputs)
        by_input = self.fuzzer.executor.against_input(changed, outputs)
        for case in changed:
            if reason := by_host[case.seed] or by_input[case.seed]:
                self._judge(case, given[case.seed], reason, outputs[case.seed])

    def run(self, batch: Sequence[Kernel], expected: dict[int, bytes]) -> Outcome:
        originals = modules.split(builds.ptx(batch, self.build))
        cases = [Case(k, originals[k.seed], expected[k.seed]) for k in batch]
        self.outcome.counts["compiled"] = len(cases)
        self.outcome.counts[f"{self.fuzzer.column} sampled".lstrip()] = len(cases) * self.is_sampled
        for given in _rounds(cases, self.build):
            wanted = given.keys() - self.ended
            self._round([case for case in cases if case.seed in wanted], given)
        for case in [] if self.fuzzer.column else cases:
            self.outcome.keeping.update(each.flag for each in promises.kept(case.kernel.traits))
        self.outcome.rewritten.update((name, column) for _, name, column in self.rewrites)
        return self.outcome


class Fuzzer:
    column = ""
    """Of `Outcome.rewritten`. The family of pointers has two, with and without promises."""

    def __init__(self, optimize: Optimizer, checker: Checker, flags: Sequence[str] = ()) -> None:
        self.optimize = optimize
        self.executor = Executor(checker)
        levels = [("-O3",), ("-O3", optimize.every_pass()), ()] if optimize.has_levels() else [()]
        self.levels = [(*level, *flags) for level in levels]

    def generate(self, seed: int) -> Kernel:
        return sources.generate(seed)

    def run(
        self, seeds: Sequence[int], chosen: Sequence[Build] = BUILDS, is_sampled: bool = False
    ) -> Outcome:
        """Seeds of one batch. Remarks cost more than all the rest, so only a sample has them."""
        batch = [self.generate(seed) for seed in seeds]
        expected = builds.host_results(batch)
        outcome = Outcome(Counter(kernels=len(batch)))
        for build in chosen:
            level = self.levels[(seeds[0] // BATCH + BUILDS.index(build)) % len(self.levels)]
            outcome.add(_Trial(self, build, level, is_sampled).run(batch, expected))
        return outcome


class ArrayFuzzer(Fuzzer):
    column = "arrays"

    def generate(self, seed: int) -> Kernel:
        return arrays.generate(seed)
