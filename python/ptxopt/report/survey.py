"""Measures many modules, on all cores."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatchcase

import ptxopt
from ptxopt.report.inputs import Module
from ptxopt.report.measure import Measured, Measurer


def is_wanted(name: str, patterns: Sequence[str]) -> bool:
    """Whether some glob matches a part of the name, mangled or not. With none, all are wanted."""
    return not patterns or any(
        fnmatchcase(spelling, f"*{pattern}*")
        for spelling in (name, ptxopt.demangle(name))
        for pattern in patterns
    )


def worth_measuring(modules: Iterable[Module], patterns: Sequence[str]) -> list[Module]:
    """The first of each set of identical modules, if it has a kernel that is wanted."""
    distinct: dict[str, Module] = {}
    for module in modules:
        if not module.target or any(is_wanted(name, patterns) for name in module.kernels):
            distinct.setdefault(module.digest, module)
    return list(distinct.values())


def measure_all(
    measurer: Measurer, modules: Sequence[Module], jobs: int, on_done: Callable[[Module], object]
) -> list[Measured]:
    """In the order of `modules`. The largest start first, so that none is left to run alone."""
    threads = 2 if len(modules) < jobs else 1
    context = multiprocessing.get_context("spawn")
    # An interrupt ends the workers without a word.
    quiet = (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(jobs, context, signal.signal, quiet)
    try:
        largest_first = sorted(modules, key=lambda module: -module.size)
        futures = {pool.submit(measurer.measure, each, threads): each for each in largest_first}
        results = {}
        for future in as_completed(futures):
            results[futures[future]] = future.result()
            on_done(futures[future])
        return [results[module] for module in modules]
    finally:
        pool.shutdown(cancel_futures=True)
