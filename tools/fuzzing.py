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
from tools.checker import Checker
from tools.generator import functions
from tools.optimizer import Optimizer, promises
from tools.process import DevError, attempt

BATCH = 50
"""Seeds that share a module, and so its flags."""
TRIALS = 16
SEED_IN_NAME = re.compile(r"k(\d+)")


@dataclass(frozen=True)
class Setting:
    flags: tuple[str, ...]
    is_modern: bool

    def module(self, seeds: Sequence[int]) -> bytes:
        keeps = "--assume=frame-objects" in self.flags
        return functions.module(seeds, is_modern=self.is_modern, keeps_to_objects=keeps)


@dataclass(frozen=True)
class Failure:
    seed: int
    flags: tuple[str, ...]
    program: bytes
    reason: str


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    """Programs: in all, by verdict, and those `rewritten` and `assembled`. One that ran alike, but
    not through all of its changes, is `partial` and not `inconclusive`."""
    rewritten_by: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.counts.update(other.counts)
        self.rewritten_by.update(other.rewritten_by)
        self.failures += other.failures


class ProgramError(DevError):
    """Some program of a module fails."""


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
            "--restrict": 0.5,
            "--assume=no-index-wrap": 0.25,
            "--assume=frame-objects": 0.25,
            "--assume=global-pointers": 0.15,
            "--divergent-index=global": 0.25,
        }
        flags = [flag for flag, chance in chances.items() if random.random() < chance]
        is_modern, choice = random.random() < 0.75, random.random()
        if choice < 0.15:
            # No pass may count on another having run.
            chosen = random.sample(self.passes, random.randint(3, len(self.passes)))
            flags.append(f"--passes={','.join(chosen)}")
        elif choice < 0.4:
            flags.append(f"--passes={','.join(self.passes)}")
        return Setting(tuple(flags), is_modern)

    def _verdicts(self, before: bytes, after: bytes, setting: Setting) -> dict[str, str]:
        flags = (f"--trials={self.trials}", *promises(setting.flags))
        comparison = self.compare(before, after, *flags)
        for name, record in comparison.records.items():
            if record["verdict"] == "differ":
                lines = [f"{key} {record[key]}" for key in record if key.endswith("_line")]
                raise ProgramError(f"{name} differs: {record['reason']} ({', '.join(lines)})")
        return {
            name: "partial" if record.get("partial") else record["verdict"]
            for name, record in comparison.records.items()
        }

    def _try(
        self, before: bytes, seeds: Sequence[int], setting: Setting, assembles: bool
    ) -> Outcome:
        if assembles:
            _assemble(before, setting, "generated program")
        after, messages = self.optimize.with_messages(before, "--verify-each", *setting.flags)
        if assembles:
            _assemble(after, setting, "output")
        verdicts = self._verdicts(before, after, setting)
        if self.optimize(after, *setting.flags) != after:
            raise ProgramError("a second run changes the output")
        rewrites = {
            (SEED_IN_NAME.findall(message["function"])[0], message["pass"])
            for message in messages
            if message["kind"] == "applied"
        }
        counts = Counter(verdicts[f"k{seed}"] for seed in seeds)
        counts["programs"] = len(seeds)
        counts["assembled"] = len(seeds) * assembles
        counts["rewritten"] = len({seed for seed, name in rewrites if name != "dce"})
        return Outcome(counts, Counter(name for _, name in rewrites))

    def run(self, seeds: Sequence[int], assembles: bool) -> Outcome:
        """Seeds of one batch. A module that fails is halved until single programs do."""
        setting = self.setting(seeds[0])
        module = setting.module(seeds)
        try:
            return self._try(module, seeds, setting, assembles)
        except DevError as error:
            failure = Failure(seeds[0], setting.flags, module, str(error))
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
                self._verdicts(failure.program, after, setting)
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
                self._try(program, [], setting, assembles=failure.reason.startswith("ptxas"))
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
