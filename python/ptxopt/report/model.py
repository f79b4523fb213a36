"""What a report holds. The text, the JSON and the page are three views of it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

TENTH = 0.9
"""A kernel gains a tenth if it has at most this share of its instructions left."""


@dataclass(frozen=True)
class Counts:
    """One version of a kernel, after ptxas. docs/report.md says what each counts."""

    instructions: int = 0
    loop: int = 0
    registers: int = 0
    stack: int = 0
    spills: int = 0
    loads: int = 0
    stores: int = 0
    nc: int = 0
    local: int = 0
    generic: int = 0
    all_loads: int = 0
    all_stores: int = 0
    warps: int = 0
    whole: int = 0
    waits: int = 0
    threads: int = 0


@dataclass(frozen=True)
class Obstacle:
    """A cause that stops rewrites in one kernel."""

    cause: str
    advice: str
    """What to change in the source."""
    flags: str
    """Those that were tried and lifted it here, if any did."""


@dataclass(frozen=True)
class Kernel:
    name: str
    demangled: str
    module: str
    arch: str
    before: Counts
    after: Counts
    diff: str
    """Unified, of the PTX of the kernel and of what it calls; empty if ptxopt changed nothing."""
    obstacles: tuple[Obstacle, ...] = ()
    has_fallback: bool = False
    """Then `after` has the code of the test and the fast path, and the resources of all."""

    @property
    def ratio(self) -> float:
        return max(self.after.instructions, 1) / max(self.before.instructions, 1)

    @property
    def is_put_back(self) -> bool:
        """Whether the wrappers' guard would take rewrites back, as figures_regression decides."""
        before, after = self.before, self.after
        return (
            after.stack > before.stack or after.spills > before.spills or after.warps < before.warps
        )


@dataclass(frozen=True)
class Cause:
    cause: str
    advice: str
    kernels: int
    flags: tuple[tuple[str, int], ...]
    """Each with the number of kernels in which it lifts the cause, most first."""


@dataclass(frozen=True)
class Summary:
    kernels: int
    changed: int
    gain_a_tenth: int
    shorter: int
    longer: int
    geometric_mean: float
    frames: int
    frames_removed: int
    frames_added: int
    loads_saved: int
    stores_saved: int
    gain_warps: int
    lose_warps: int
    gain_spills: int
    put_back: int
    with_fallback: int
    growth: float
    """All instructions, those of fallbacks too, over the originals'."""


@dataclass(frozen=True)
class Report:
    inputs: tuple[str, ...]
    flags: tuple[str, ...]
    assembler: str
    """ptxas's release, such as "13.0"."""
    kernels: tuple[Kernel, ...]
    left_out: tuple[tuple[str, str], ...] = ()
    """Modules that could not be measured, each with the reason."""


def distinct(kernels: Iterable[Kernel]) -> tuple[Kernel, ...]:
    """A template's kernel comes with each source that uses it. Where it counts alike, it is one."""
    found: dict[tuple[str, str, Counts, Counts], Kernel] = {}
    for kernel in kernels:
        found.setdefault((kernel.name, kernel.arch, kernel.before, kernel.after), kernel)
    return tuple(found.values())


def summarize(kernels: tuple[Kernel, ...]) -> Summary:
    pairs = [(kernel.before, kernel.after) for kernel in kernels]
    logarithm = sum(math.log(kernel.ratio) for kernel in kernels)
    return Summary(
        kernels=len(kernels),
        changed=sum(bool(kernel.diff) for kernel in kernels),
        gain_a_tenth=sum(kernel.ratio <= TENTH for kernel in kernels),
        shorter=sum(kernel.ratio < 1 for kernel in kernels),
        longer=sum(kernel.ratio > 1 for kernel in kernels),
        geometric_mean=math.exp(logarithm / max(len(kernels), 1)),
        frames=sum(before.stack > 0 for before, _ in pairs),
        frames_removed=sum(before.stack > after.stack == 0 for before, after in pairs),
        frames_added=sum(after.stack > before.stack == 0 for before, after in pairs),
        loads_saved=sum(before.all_loads - after.all_loads for before, after in pairs),
        stores_saved=sum(before.all_stores - after.all_stores for before, after in pairs),
        gain_warps=sum(after.warps > before.warps for before, after in pairs),
        lose_warps=sum(after.warps < before.warps for before, after in pairs),
        gain_spills=sum(after.spills > before.spills for before, after in pairs),
        put_back=sum(kernel.is_put_back for kernel in kernels),
        with_fallback=sum(kernel.has_fallback for kernel in kernels),
        growth=sum(after.whole for _, after in pairs)
        / max(sum(before.whole for before, _ in pairs), 1),
    )


def causes(kernels: tuple[Kernel, ...]) -> list[Cause]:
    """What is left, the cause that affects most kernels first."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for kernel in kernels:
        for obstacle in kernel.obstacles:
            grouped.setdefault((obstacle.cause, obstacle.advice), []).append(obstacle.flags)
    found = [
        Cause(cause, advice, len(flags), tuple(Counter(filter(None, flags)).most_common()))
        for (cause, advice), flags in grouped.items()
    ]
    return sorted(found, key=lambda each: (-each.kernels, each.cause))
