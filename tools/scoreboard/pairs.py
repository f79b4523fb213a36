"""Pointers in a struct, after ptxopt, against nvcc with `__restrict__` parameters.

Each source in tests/kernels/pairs has the kernels `in_struct` and `in_parameters`. Its launch file
is for the second; the first gets the same arguments in one struct.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import cache, kernels, sass
from tools.checker import Checker
from tools.optimizer import Optimizer
from tools.process import DevError, in_parallel
from tools.table import change, print_table

ACCESSES = ("loads", "stores")


@dataclass(frozen=True)
class Pair:
    """Executed counts of the struct form, before and after, and of nvcc's parameter form."""

    before: Counter[str]
    after: Counter[str]
    goal: Counter[str]
    spills: int

    def shortfalls(self) -> list[str]:
        more = [kind for kind in ACCESSES if self.after[kind] > self.goal[kind]]
        return [*more, *(["spills"] if self.spills else [])]


def names() -> list[str]:
    return kernels.names("pairs/*")


def _launches(name: str) -> str:
    lines = (kernels.FOLDER / f"{name}.launch").read_text().splitlines()
    settings = [line for line in lines if line.startswith(("grid ", "block ", "buffer "))]
    members = [line.removeprefix("arg ") for line in lines if line.startswith("arg ")]
    return "\n".join([*lines, "kernel in_struct", *settings, f"arg {' '.join(members)}", ""])


def measure(build: Path, name: str, producer: str, *flags: str) -> Pair:
    """With no flags, it is under --restrict."""

    def executed(kernel: str, before: bytes, after: bytes) -> tuple[Counter[str], Counter[str]]:
        with cache.scratch() as folder:
            launch = folder / "pair.launch"
            launch.write_text(_launches(name))
            options = ["--counts", "--restrict", f"--kernel={kernel}", f"--launch={launch}"]
            comparison = Checker(build)(before, after, *options)
        # One launch need not reach every change; the kernels' own tests see to that.
        if not comparison.runs_alike(kernel):
            raise DevError(f"{name} from {producer}:\n{comparison.report}")
        return comparison.counts()[kernel]

    original = kernels.ptx(name, producer).read_bytes()
    optimized = Optimizer(build)(original, *(flags or ["--restrict"]))
    reference = kernels.ptx(name, "nvcc").read_bytes()
    before, after = executed("in_struct", original, optimized)
    goal, _ = executed("in_parameters", reference, reference)
    spills = sass.assemble(optimized, kernels.ARCH).resources()["in_struct"]["spills"]
    return Pair(before, after, goal, spills)


def print_pairs(build: Path, producers: Sequence[str], *flags: str) -> None:
    def row(choice: tuple[str, str]) -> list[str]:
        name, producer = choice
        pair = measure(build, name, producer, *flags)
        cells = [f"{name.removeprefix('pairs/')} {producer}"]
        for kind in ACCESSES:
            cells += [change(pair.before[kind], pair.after[kind]), f"{pair.goal[kind]:,}"]
        return [*cells, ", ".join(pair.shortfalls())]

    rows = list(in_parallel(row, [(name, each) for name in names() for each in producers]))
    print_table(["struct form", "loads run", "goal", "stores run", "goal", "falls short in"], rows)
    for producer in producers:
        own = [row for row in rows if row[0].endswith(f" {producer}")]
        print(f"{producer}: {sum(not row[-1] for row in own)} of {len(own)} reach the goal")
