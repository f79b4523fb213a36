"""Check ptxopt on real PTX from other projects.

For each module: it is not refused; -O0 changes no byte; -O0 --reprint assembles to the same code
and data; by default and at -O3, the output assembles and a second run changes nothing. Other flags
go to ptxopt.
"""

import argparse
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from tools import build, corpus, ptx_text, sass
from tools.checker import STATUSES, Checker
from tools.optimizer import Optimizer, checked_flags, promises
from tools.process import DevError, in_parallel, say
from tools.table import print_table

PASSES_ON = True
FUNCTIONS_A_COMMAND = 200  # Mangled names are long, and a command line is not endless.
PROPERTIES = ("identity", "reprint", "optimize", "fast-paths")


@dataclass
class Trial:
    """One module, and what was found about it."""

    args: argparse.Namespace
    folder: Path
    module: Path
    tally: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    outputs: set[bytes] = field(default_factory=set)

    def _assembled(self, ptx: bytes) -> sass.Assembly | None:
        """None if ptxas is not to run, or refuses the original, which then proves nothing."""
        if self.args.no_ptxas or self.tally["ptxas refuses"]:
            return None
        return sass.assemble(ptx, relocatable=True)

    def _identity(self, original: bytes) -> Iterator[str]:
        if Optimizer(self.folder)(original, "-O0") != original:
            yield "-O0 changes the text"

    def _reprint(self, original: bytes) -> Iterator[str]:
        optimize = Optimizer(self.folder)
        reprinted = optimize(original, "-O0", "--reprint")
        optimize(reprinted, "-O0")
        before, after = self._assembled(original), self._assembled(reprinted)
        if before and after and before.code_and_data() != after.code_and_data():
            yield "-O0 --reprint changes the code or data"

    def _optimize_with(self, original: bytes, *level: str) -> Iterator[str]:
        optimize, flags = Optimizer(self.folder), [*self.args.passed_on, *level]
        optimized = optimize(original, "--verify-each", *flags)
        if optimized == original:
            return
        self.tally[" ".join(["changed", *level])] += 1
        if optimize(optimized, *flags) != optimized:
            yield "a second run changes the output"
        # -O3 leaves most modules as -O2 does.
        if optimized in self.outputs:
            return
        self.outputs.add(optimized)
        self._assembled(optimized)
        if self.args.check:
            yield from self._compare(original, optimized)

    def _fast_paths(self, original: bytes) -> Iterator[str]:
        return (f"with -O3, {fault}" for fault in self._optimize_with(original, "-O3"))

    def _choices(self, original: bytes, optimized: bytes) -> Iterator[list[str]]:
        """Options for each run of ptxopt-check. A module with no kernel has its functions run."""
        if b".entry" not in original:
            yield []
            return
        changed = ptx_text.changed_kernels(original, optimized)
        if self.args.check_at_most:
            changed = changed[:: math.ceil(len(changed) / self.args.check_at_most) or 1]
        for start in range(0, len(changed), FUNCTIONS_A_COMMAND):
            yield [f"--kernel={name}" for name in changed[start : start + FUNCTIONS_A_COMMAND]]

    def _compare(self, original: bytes, optimized: bytes) -> Iterator[str]:
        flags = promises(self.args.passed_on)
        for chosen in self._choices(original, optimized):
            comparison = Checker(self.folder)(original, optimized, *flags, *chosen)
            for name, record in comparison.records.items():
                self.tally[record["verdict"]] += 1
                if record["verdict"] == "differ":
                    yield f"{name} differs: {record['reason']}"

    def run(self) -> "Trial":
        original = self.module.read_bytes()
        self.tally.update(modules=1, KB=len(original) // 1000)
        try:
            self._assembled(original)
        except sass.AssemblyError:
            self.tally["ptxas refuses"] += 1
        checks: dict[str, Callable[[bytes], Iterator[str]]] = {
            "identity": self._identity,
            "reprint": self._reprint,
            "optimize": self._optimize_with,
            "fast-paths": self._fast_paths,
        }
        for name in self.args.property or PROPERTIES:
            try:
                self.faults.extend(checks[name](original))
            except DevError as error:
                self.faults.append(f"{name}: {str(error).strip()}")
        self.outputs.clear()
        self.tally["failed"] += bool(self.faults)
        return self


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("modules", nargs="*", help=f"{corpus.SELECTION_HELP}; by default all")
    parser.add_argument("--sample", action="store_true", help="the fixed sample that CI checks")
    parser.add_argument("--list", action="store_true", help="only make the modules and name them")
    parser.add_argument("--no-ptxas", action="store_true", help="leave out what needs ptxas")
    parser.add_argument("--property", action="append", choices=PROPERTIES, help="only these")
    parser.add_argument("--check", action="store_true", help="run ptxopt-check on changed kernels")
    parser.add_argument("--check-at-most", type=int, metavar="N", help="kernels of each module")
    build.add_sanitize_option(parser)


def run(args: argparse.Namespace) -> int:
    checked_flags(args.passed_on)
    args.check = args.check or bool(args.check_at_most)
    modules = corpus.modules(args.modules or ["sample" if args.sample else "all"])
    if args.list:
        print(*modules, sep="\n")
        return 0
    os.environ.update(build.SANITIZER_ENVIRONMENT)
    programs = ["ptxopt", *(["ptxopt-check"] if args.check else [])]
    tallies: dict[str, Counter[str]] = {}
    with build.frozen(build.sanitized if args.sanitize else build.plain, *programs) as folder:
        trials = in_parallel(lambda module: Trial(args, folder, module).run(), modules)
        for source, group in groupby(trials, lambda trial: trial.module.parent.name):
            tally = tallies.setdefault(source, Counter())
            for trial in group:
                tally.update(trial.tally)
                for fault in trial.faults:
                    print(f"{trial.module}: {fault}", flush=True)
            say(f"{source}: {tally['failed']} of {tally['modules']} modules failed")
    total = tallies["all"] = sum(tallies.values(), Counter())
    columns = ["modules", "KB", *([] if args.no_ptxas else ["ptxas refuses"])]
    columns += ["changed", "changed -O3", "failed"]
    columns += STATUSES.values() if args.check else []
    rows = ([name, *(f"{tally[key]:,}" for key in columns)] for name, tally in tallies.items())
    print_table(["source", *columns], rows)
    print(f"corpus: {total['modules'] - total['failed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0
