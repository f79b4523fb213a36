"""What comes of a batch of generated kernels, of either family."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tools.cuda_generator import modules
from tools.cuda_generator.builds import Build
from tools.cuda_generator.modules import Part

BATCH = 100
"""Seeds that share a translation unit."""
APPLIED = re.compile(r'"kind": "applied", "pass": "([^"]+)".*?"function": "([^"]+)"')


@dataclass(frozen=True)
class Finding:
    seed: int
    build: Build
    source: str
    launch_file: str
    original: Part
    reason: str
    flags: tuple[str, ...] = ()
    output: Part | None = None


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    """`kernels`; times they were `compiled`, `sampled`, `indices sampled` and `optimized`; distinct
    `outputs`. Of those of index arithmetic: compared `launches`, and the outputs that are
    `versioned`, and ran the `fast path` and the `fallback`."""
    keeping: Counter[str] = field(default_factory=Counter)
    """By promise, the compiled kernels of pointers that keep it."""
    rewritten: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Of the sample: compiled kernels by pass, and by `plain`, `promised` or `indices`."""
    failures: list[Finding] = field(default_factory=list)
    """At most one for each compiled kernel: that with the fewest promises."""
    set_aside: list[Finding] = field(default_factory=list)
    """Wrong under a promise that the source keeps and the producer's PTX breaks."""
    unusable: list[Finding] = field(default_factory=list)
    """The producer's own PTX faults, cannot be run, or disagrees with the host."""

    def add(self, other: "Outcome") -> None:
        self.counts.update(other.counts)
        self.keeping.update(other.keeping)
        self.rewritten.update(other.rewritten)
        self.failures += other.failures
        self.set_aside += other.set_aside
        self.unusable += other.unusable


def rewrites_in(remarks: str) -> set[tuple[int | None, str]]:
    """The seeds and the passes of what --remarks=json says was applied."""
    return {(modules.seed_in(function), name) for name, function in APPLIED.findall(remarks)}
