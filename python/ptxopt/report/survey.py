"""Measures many modules, on all cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatchcase

import ptxopt
from ptxopt.report.inputs import Module
from ptxopt.report.measure import Measured, Measurer


def is_wanted(name: str, patterns: Sequence[str]) -> bool:
    """Whether some glob matches a part of the name, mangled or not. With none, all are wanted."""
    return not patterns or any(
        # A pasted name may have brackets, which a glob reads as a set.
        pattern in spelling or fnmatchcase(spelling, f"*{pattern}*")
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


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _start_worker() -> None:
    """An interrupt ends a worker without a word, and so does its parent's death."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    threading.Thread(target=_end_with_parent, daemon=True).start()


def measure_all(
    measurer: Measurer, modules: Sequence[Module], jobs: int, on_done: Callable[[Module], object]
) -> list[Measured]:
    """In the order of `modules`. The largest start first, so that none is left to run alone."""
    threads = 2 if len(modules) < jobs else 1
    context = multiprocessing.get_context("spawn")
    # The pool's resource tracker inherits the mask, and so outlives a hang-up to clean up.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    pool = ProcessPoolExecutor(min(jobs, len(modules)), context, _start_worker)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
    try:
        largest_first = sorted(modules, key=lambda module: -module.size)
        # Workers inherit the mask, which holds an interrupt back while they import.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        futures = {pool.submit(measurer.measure, each, threads): each for each in largest_first}
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        results = {}
        for future in as_completed(futures):
            results[futures[future]] = future.result()
            on_done(futures[future])
        return [results[module] for module in modules]
    except BaseException:
        # A large module would keep the user waiting for minutes.
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
