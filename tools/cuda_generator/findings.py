"""What comes of a batch of generated kernels, of any family."""

import json
from collections import Counter
from dataclasses import dataclass, field

from tools.cuda_generator import modules
from tools.cuda_generator.builds import Build
from tools.cuda_generator.modules import Part
from tools.rewrite_kinds import names_of

BATCH = 100
"""Seeds that share a translation unit."""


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
    """`kernels`; times they were `compiled`, `optimized` and `sampled` in each family; distinct
    `outputs`. Of those of index arithmetic: compared `launches`, and the outputs that are
    `versioned`, and ran the `fast path` and the `fallback`. Of those of buffers: `buffers checked`
    and `buffers agree`."""
    keeping: Counter[str] = field(default_factory=Counter)
    """By promise, the compiled kernels of pointers that keep it."""
    rewritten: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Sampled kernels by pass or kind, and by `plain`, `promised`, `indices` or `buffers`."""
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
    """The seeds and the passes and kinds of what --remarks=json says was applied."""
    return {
        (modules.seed_in(message["function"]), name)
        for message in json.loads(remarks if remarks.startswith("[") else "[]")
        if message["kind"] == "applied"
        for name in names_of(message["pass"], message["text"])
    }
