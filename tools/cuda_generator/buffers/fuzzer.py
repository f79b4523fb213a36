"""Batches of such kernels through the producers, ptxopt and ptxopt-check.

They have no launches and do not run on the host: only the checker knows where buffers must lie to
overlap by one element.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tools.checker import QUICK, Checker
from tools.cuda_generator import builds, modules
from tools.cuda_generator.buffers import sources
from tools.cuda_generator.buffers.sources import Source
from tools.cuda_generator.builds import BUILDS, Build
from tools.cuda_generator.findings import BATCH, Finding, Outcome, rewrites_in
from tools.cuda_generator.modules import Part
from tools.cuda_generator.runs import halving
from tools.optimizer import Optimizer, promises

TRIALS = 16
PROMISE = "--assume=same-or-disjoint"


class BufferFuzzer:
    def __init__(self, optimize: Optimizer, checker: Checker, flags: Sequence[str] = ()) -> None:
        self.optimize = optimize
        self.checker = checker
        every_pass = optimize.every_pass()
        levels = (("-O3", every_pass), ("-O3", PROMISE), ("-O3",), ("-O3", every_pass, PROMISE))
        self.levels = [(*level, *flags) for level in (*levels, ("-O3", every_pass))]

    def _try(
        self, batch: Sequence[Source], build: Build, flags: tuple[str, ...], is_sampled: bool
    ) -> Outcome:
        originals = modules.split(builds.compiled(sources.device_source(batch), build))
        outcome = Outcome(Counter(compiled=len(batch), optimized=len(batch)))
        outcome.counts["buffers sampled"] = len(batch) * is_sampled
        outputs: dict[int, Part] = {}
        rewrites: set[tuple[int | None, str]] = set()

        def work(some: Sequence[Source]) -> dict[int, dict[str, Any]]:
            module = modules.join(originals[each.seed] for each in some)
            output, remarks = self.optimize.run(module, *["--remarks=json"] * is_sampled, *flags)
            rewrites.update(rewrites_in(remarks))
            outputs.update(modules.split(output))
            changed = [each for each in some if outputs[each.seed].own != originals[each.seed].own]
            asked = (f"--trials={TRIALS}", *QUICK, *(f"--kernel={each.name}" for each in changed))
            found = (
                self.checker(module, output, *asked, *promises(flags)).records if changed else {}
            )
            return {each.seed: found[each.name] for each in changed}

        for seed, record in halving(work, batch).items():
            outcome.counts.update(("outputs", "buffers checked"))
            if isinstance(record, str) or record["verdict"] == "differ":
                reason = record if isinstance(record, str) else record["reason"]
                source = sources.device_source([sources.generate(seed)])
                outcome.failures.append(
                    Finding(
                        seed, build, source, "", originals[seed], reason, flags, outputs.get(seed)
                    )
                )
            else:
                outcome.counts["buffers agree"] += record["verdict"] == "agree"
        outcome.rewritten.update((name, "buffers") for _, name in rewrites)
        return outcome

    def run(
        self, seeds: Sequence[int], chosen: Sequence[Build] = BUILDS, is_sampled: bool = False
    ) -> Outcome:
        """Seeds of one batch. The flags change from build to build."""
        batch = [sources.generate(seed) for seed in seeds]
        outcome = Outcome(Counter(kernels=len(batch)))
        for build in chosen:
            flags = self.levels[(seeds[0] // BATCH + BUILDS.index(build)) % len(self.levels)]
            outcome.add(self._try(batch, build, flags, is_sampled))
        return outcome
