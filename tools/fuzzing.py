"""Generated programs through ptxopt, ptxopt-check and ptxas, many to a module."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from tools import cache
from tools.checker import QUICK, Checker, Comparison
from tools.generator import functions
from tools.generator.body import Program
from tools.generator.launches import Known, launches
from tools.launch_runs import Launcher
from tools.optimizer import Optimizer, promises
from tools.process import DevError, attempt
from tools.rewrite_kinds import names_of

BATCH = 50
"""Seeds that share a module, and so its flags."""
TRIALS = 16
SEED_IN_NAME = re.compile(r"k(\d+)")
Launches = dict[str, list[str]]
"""By kernel. Only programs of index arithmetic have any."""


@dataclass(frozen=True)
class Setting:
    flags: tuple[str, ...]
    is_modern: bool
    known: Known
    """Some launches have these values, whether or not the flags give them."""

    def programs(self, seeds: Sequence[int]) -> dict[int, Program]:
        keeps = "--assume=frame-objects" in self.flags
        return {
            seed: functions.generate(seed, is_modern=self.is_modern, keeps_to_objects=keeps)
            for seed in seeds
        }

    def module(self, seeds: Sequence[int]) -> bytes:
        return functions.text_of(list(self.programs(seeds).values()))

    def launches(self, programs: dict[int, Program]) -> Launches:
        return {
            program.name: [
                functions.launch_text(program, launch)
                for launch in launches(seed, list(program.scalars), self.known)
            ]
            for seed, program in programs.items()
            if program.index_kind
        }


@dataclass(frozen=True)
class Failure:
    seed: int
    flags: tuple[str, ...]
    program: bytes
    reason: str
    launch: str = ""
    """The one that shows it, unless made-up inputs do."""

    @property
    def launches(self) -> Launches:
        return {f"k{self.seed}": [self.launch]} if self.launch else {}


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    """Programs: in all, by verdict, and those `rewritten` and `assembled`. One that ran alike, but
    not through all of its changes, is `partial` and not `inconclusive`. Those that are `versioned`,
    and of them ran the `fast path` and the `fallback`. Compared `launches`. Statements that
    `changed`, and of those `changed_covered`."""
    rewritten_by: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.counts.update(other.counts)
        self.rewritten_by.update(other.rewritten_by)
        self.failures += other.failures


class ProgramError(DevError):
    """Some program of a module fails."""

    def __init__(self, reason: str, launch: str = "") -> None:
        super().__init__(reason)
        self.launch = launch


def batches(first: int, count: int) -> list[range]:
    end = first + count
    starts = range(first - first % BATCH, end, BATCH)
    return [range(max(start, first), min(start + BATCH, end)) for start in starts]


def _assemble(ptx: bytes, setting: Setting, which: str) -> None:
    """Not cached, since no module comes twice. -O0 is faster and refuses the same."""
    with cache.scratch() as folder:
        arch = "-arch=sm_90" if setting.is_modern else "-arch=sm_80"
        command = ["ptxas", arch, "-", "-o", str(folder / "cubin")]
        done = attempt([*command, "-O0"], stdin=ptx)
        if done.returncode < 0:
            # ptxas 13.0 crashes at -O0 on some modules with recursion.
            done = attempt(command, stdin=ptx)
    if done.returncode != 0:
        raise ProgramError(f"ptxas refuses the {which}: {done.stderr.decode()[:1000]}")


class Fuzzer:
    def __init__(self, build: Path, trials: int = TRIALS) -> None:
        self.optimize = Optimizer(build)
        self.compare = Checker(build)
        self.passes = list(self.optimize.passes())
        self.trials = trials

    def setting(self, seed: int) -> Setting:
        random = Random(f"setting {seed // BATCH}")
        chances = {
            "--restrict": 0.35,
            "--assume=no-index-wrap": 0.25,
            "--assume=frame-objects": 0.25,
            "--assume=global-pointers": 0.15,
            "--divergent-index=param": 0.25,
        }
        flags = [flag for flag, chance in chances.items() if random.random() < chance]
        is_modern, choice = random.random() < 0.75, random.random()
        known = Known.chosen(random)
        flags += ["-O3"] * (random.random() < 0.85)
        flags += [known.flag(functions.FIRST_SCALAR)] * (random.random() < 0.3)
        flags += ["--assume=same-or-disjoint"] * (random.random() < 0.3)
        if choice < 0.15:
            # No pass may count on another having run.
            chosen = random.sample(self.passes, random.randint(3, len(self.passes)))
            flags.append(f"--passes={','.join(chosen)}")
        elif choice < 0.6:
            # Named like this, a fast path is kept even if it does not pay.
            flags.append(f"--passes={','.join(self.passes)}")
        return Setting(tuple(flags), is_modern, known)

    def _on_trials(self, before: bytes, after: bytes, setting: Setting) -> Comparison:
        flags = (f"--trials={self.trials}", *QUICK, *promises(setting.flags))
        comparison = self.compare(before, after, *flags)
        for name, record in comparison.records.items():
            if record["verdict"] == "differ":
                lines = [f"{key} {record[key]}" for key in record if key.endswith("_line")]
                raise ProgramError(f"{name} differs: {record['reason']} ({', '.join(lines)})")
        return comparison

    def _on_launches(
        self, before: bytes, after: bytes, setting: Setting, given: Launches
    ) -> Counter[str]:
        launcher = Launcher(self.compare, given)
        results = launcher.compare(before, after, list(given), *promises(setting.flags))
        for name, runs in results.items():
            if runs.difference:
                raise ProgramError(f"{name} differs on a launch: {runs.difference}", runs.launch)
        return launcher.sides(after) + Counter(launches=sum(r.compared for r in results.values()))

    def _compared(
        self, before: bytes, after: bytes, setting: Setting, given: Launches
    ) -> Counter[str]:
        records = self._on_trials(before, after, setting).records
        counts = Counter(
            "partial" if record.get("partial") else record["verdict"]
            for record in records.values()
            if record["kernel"]
        )
        for key in ("changed", "changed_covered"):
            counts[key] = sum(record[key] for record in records.values())
        return counts + self._on_launches(before, after, setting, given)

    def _try(self, before: bytes, setting: Setting, given: Launches, assembles: bool) -> Outcome:
        if assembles:
            _assemble(before, setting, "generated program")
        after, messages = self.optimize.with_messages(before, "--verify-each", *setting.flags)
        if assembles:
            _assemble(after, setting, "output")
        counts = self._compared(before, after, setting, given)
        if self.optimize(after, *setting.flags) != after:
            raise ProgramError("a second run changes the output")
        rewrites = {
            (SEED_IN_NAME.findall(message["function"])[0], name)
            for message in messages
            if message["kind"] == "applied"
            for name in names_of(message["pass"], message["text"])
        }
        counts["programs"] = before.count(b".entry ")
        counts["assembled"] = counts["programs"] * assembles
        counts["rewritten"] = len({seed for seed, name in rewrites if name != "dce"})
        return Outcome(counts, Counter(name for _, name in rewrites))

    def run(self, seeds: Sequence[int], assembles: bool) -> Outcome:
        """Seeds of one batch. A module that fails is halved until single programs do."""
        setting = self.setting(seeds[0])
        programs = setting.programs(seeds)
        module = functions.text_of(list(programs.values()))
        try:
            return self._try(module, setting, setting.launches(programs), assembles)
        except DevError as error:
            launch = error.launch if isinstance(error, ProgramError) else ""
            failure = Failure(seeds[0], setting.flags, module, str(error), launch)
        if len(seeds) == 1:
            return Outcome(Counter(programs=1), failures=[failure])
        outcome = self.run(seeds[: len(seeds) // 2], assembles)
        outcome.add(self.run(seeds[len(seeds) // 2 :], assembles))
        outcome.failures = outcome.failures or [failure]
        return outcome

    def first_bad_rewrite(self, failure: Failure) -> int | None:
        """The least --max-rewrites that gives a wrong module, if any does."""
        setting = self.setting(failure.seed)

        def is_wrong(limit: int) -> bool:
            flags = ("--verify-each", f"--max-rewrites={limit}", *setting.flags)
            try:
                after = self.optimize(failure.program, *flags)
                self._compared(failure.program, after, setting, failure.launches)
                if failure.reason.startswith("ptxas"):
                    _assemble(after, setting, "output")
            except DevError:
                return True
            return False

        most = len(failure.program)
        return bisect_left(range(most), True, key=is_wrong) if is_wrong(most) else None

    def reduced(self, failure: Failure) -> bytes:
        """Drops lines while the program still assembles, and fails in the same way."""
        setting = self.setting(failure.seed)

        def kind_of(reason: str) -> str:
            return re.sub(r"0x\w+|\d+|\(.*", "", reason)[:40]

        def still_fails(program: bytes) -> bool:
            try:
                self._try(program, setting, failure.launches, failure.reason.startswith("ptxas"))
            except DevError as error:
                with suppress(DevError):
                    if kind_of(str(error)) == kind_of(failure.reason):
                        _assemble(program, setting, "generated program")
                        return True
            return False

        lines = failure.program.splitlines(keepends=True)
        for size in (32, 16, 8, 4, 2, 1, 1):
            for start in reversed(range(0, len(lines), size)):
                candidate = lines[:start] + lines[start + size :]
                lines = candidate if still_fails(b"".join(candidate)) else lines
        return b"".join(lines)
