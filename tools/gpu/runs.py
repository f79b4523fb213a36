"""What is timed of one kernel: each setting that changes it, and both ways at its test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ptxopt.report.fast_paths import WITHOUT_FALLBACK
from tools import kernels, report_cases
from tools.checker import Checker
from tools.gpu.fallbacks import Versions, has_test
from tools.gpu.launches import Launch, launches_in
from tools.optimizer import Optimizer, promises
from tools.process import say
from tools.ptx_text import changed_kernels

LEVELS = ("-O2", "-O3")
UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Run:
    launch: Launch
    original: bytes
    optimized: bytes
    settings: tuple[str, ...]
    label: str
    """For the optimized module's file."""
    change: str = ""
    """How the launch differs from the launch file's."""


def _settings(name: str, given: Sequence[str]) -> dict[str, list[str]]:
    """The flags of each. A case keeps its own, but for the level."""
    own = [flag for flag in report_cases.flags_of(name) if flag not in LEVELS]
    levels = [flag for flag in given if flag in LEVELS][-1:] or LEVELS
    settings = {level: [level, *own, *given] for level in levels}
    return settings if given or own else settings | {"--restrict": ["--restrict"]}


def _both_ways(versions: Versions, launch: Launch, settings: Sequence[str]) -> Iterator[Run]:
    def run(way: str, launch: Launch, change: str = "", module: bytes | None = None) -> Run:
        named = tuple(f"{setting} {way}".strip() for setting in settings)
        label = settings[0].lstrip("-") + ("-inverted" if module else "")
        return Run(launch, versions.original, module or versions.optimized, named, label, change)

    if not has_test(versions.optimized, launch.kernel) or versions.optimized == versions.trapping:
        yield run("", launch)
    elif versions.takes_fast_path(launch):
        yield run("", launch)
        if other := versions.fallback_launch(launch):
            yield run("fallback", other.launch, other.change)
        else:
            yield run("test inverted", launch, module=versions.inverted(launch))
    elif versions.takes_fallback(launch):
        yield run("fallback", launch)
        if other := versions.fast_launch(launch):
            yield run("", other.launch, other.change)
        else:
            say(f"no launch of '{launch.kernel}' was found that takes its fast path")
    else:
        say(f"the executor cannot tell which way '{launch.kernel}' goes; see ptxopt-check")
        yield run("unchecked", launch)


def runs_of(built: Path, name: str, producer: str, given: Sequence[str] = ()) -> list[Run]:
    """Settings that give the same module share its runs."""
    optimize, original = Optimizer(built), kernels.ptx(name, producer).read_bytes()
    flags = _settings(name, given)
    modules: dict[bytes, list[str]] = {}
    for setting in flags:
        modules.setdefault(optimize(original, *flags[setting]), []).append(setting)
    runs = []
    for launch in launches_in(kernels.launch_file(name).read_text()):
        changed = [ptx for ptx in modules if launch.kernel in changed_kernels(original, ptx)]
        if len(changed) < len(modules):
            runs.append(Run(launch, original, original, (UNCHANGED,), UNCHANGED))
        for optimized in changed:
            used = flags[modules[optimized][0]]
            trapping = optimize(original, *used, WITHOUT_FALLBACK)
            versions = Versions(Checker(built), original, optimized, trapping, (*promises(used),))
            runs += _both_ways(versions, launch, modules[optimized])
    return runs
