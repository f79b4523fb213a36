"""ptxopt-report: from the inputs to the text, the JSON and the page."""

import argparse
import io
import os
import re
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import platformdirs
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ptxopt.report import outputs, page, survey, text, toolkit
from ptxopt.report.assembler import Assembler
from ptxopt.report.errors import NoPtxError, ReportError
from ptxopt.report.inputs import Extractor, Module
from ptxopt.report.measure import Measured, Measurer
from ptxopt.report.model import Report, distinct
from ptxopt.report.options import parse
from ptxopt.report.store import Store

INTERRUPTED = 128 + signal.SIGINT


def _console(*, stderr: bool) -> Console:
    """Names are text, and may hold what looks like markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _say(kind: str, message: object) -> None:
    print(f"ptxopt-report: {kind}: {message}", file=sys.stderr)


@contextmanager
def _cache() -> Iterator[Store]:
    """The store, with one folder for all temporary files of the run."""
    folder = Path(os.environ.get("PTXOPT_CACHE") or platformdirs.user_cache_path("ptxopt"))
    with ExitStack() as stack:
        try:
            workplace = stack.enter_context(Store(folder.absolute()).scratch())
        except OSError as error:
            raise ReportError(
                f"cannot write the cache in {folder}: {error.strerror}. "
                "Set PTXOPT_CACHE to a folder that can be written"
            ) from error
        yield Store(folder.absolute(), workplace)


def _measurer(options: argparse.Namespace, store: Store) -> Measurer:
    assembler = Assembler(toolkit.find("ptxas"), toolkit.find("nvdisasm"), store)
    known = toolkit.targets_of(assembler.ptxas)
    if options.arch and options.arch not in known:
        raise ReportError(f"this ptxas has no {options.arch}; it has {', '.join(sorted(known))}")
    return Measurer(assembler, options.flags, options.arch)


def _named_apart(found: list[tuple[Path, Module]]) -> list[Module]:
    """Modules of one name, from several inputs, are told apart by their folders."""
    uses = Counter(module.name for _, module in found)
    return [
        replace(module, name=str((path if path.is_dir() else path.parent) / module.name))
        if uses[module.name] > 1
        else module
        for path, module in found
    ]


def _modules(options: argparse.Namespace, extractor: Extractor) -> list[Module]:
    found: list[tuple[Path, Module]] = []
    for path in options.inputs:
        try:
            found += [(path, module) for module in extractor.modules(path)]
        except NoPtxError as error:
            if len(options.inputs) == 1:
                raise
            _say("warning", error)
    modules = survey.worth_measuring(_named_apart(found), options.kernel)
    if not modules:
        text.print_left_out(_console(stderr=True), extractor.left_out)
        is_filtered = found and options.kernel
        raise ReportError(
            "no kernel's name matches --kernel" if is_filtered else "there is no kernel to measure"
        )
    for pattern in options.kernel:
        if not any(survey.is_wanted(name, [pattern]) for each in modules for name in each.kernels):
            _say("warning", f"--kernel={pattern} matches no kernel")
    return modules


def _measure(
    options: argparse.Namespace, measurer: Measurer, modules: list[Module]
) -> list[Measured]:
    console = _console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        speed_estimate_period=600,
    ) as progress:
        task = progress.add_task(
            f"Assembling {len(modules):,} modules", total=sum(each.size for each in modules)
        )
        return survey.measure_all(
            measurer, modules, options.jobs, lambda module: progress.advance(task, module.size)
        )


def _warnings_of(modules: list[Measured]) -> list[str]:
    """A glob matches nothing only if it does so in every module."""
    counts = Counter(warning for module in modules for warning in dict.fromkeys(module.warnings))
    return [
        warning
        for warning, count in counts.items()
        if count == len(modules) or not re.search(r" matches no \w+$", warning)
    ]


def _report(options: argparse.Namespace) -> Report:
    with _cache() as store, store.scratch() as folder:
        measurer = _measurer(options, store)
        extractor = Extractor(folder, options.arch)
        with _console(stderr=True).status("Taking out the PTX"):
            modules = _modules(options, extractor)
        saved = outputs.saved_paths(options.save, modules) if options.save else {}
        paths = [path for pair in saved.values() for path in pair]
        outputs.check(options.html, paths, extractor.seen)
        results = dict(zip(modules, _measure(options, measurer, modules), strict=True))
        measured = {module: result for module, result in results.items() if not result.failure}
        for module in measured if saved else ():
            outputs.save(measurer, module, saved[module])
    for warning in _warnings_of(list(measured.values())):
        _say("warning", warning)
    return Report(
        tuple(path.name or str(path) for path in options.inputs),
        options.flags,
        toolkit.release_of(measurer.assembler.ptxas),
        distinct(
            kernel
            for each in measured.values()
            for kernel in each.kernels
            if survey.is_wanted(kernel.name, options.kernel)
        ),
        (
            *extractor.left_out,
            *((module.name, each.failure) for module, each in results.items() if each.failure),
        ),
    )


def _run(options: argparse.Namespace) -> None:
    report = _report(options)
    text.print_left_out(_console(stderr=True), report.left_out)
    if not report.kernels:
        raise ReportError("no kernel could be measured")
    if options.html:
        outputs.write(options.html, page.render(report).encode())
    # Under `| head`, end as any filter does.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if options.json:
        print(*map(text.as_json, report.kernels), sep="\n")
    else:
        text.print_report(_console(stderr=False), report, options.top, bool(options.kernel))


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    # A file's name may hold what the terminal's encoding cannot.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Unwinding ends the workers and removes the temporary files. nohup's choice stands.
    for each in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        _run(options)
    except ReportError as error:
        _say("error", error)
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
    except BrokenExecutor:
        _say("error", "a worker was killed, perhaps for lack of memory; try a lower --jobs")
    except KeyboardInterrupt:
        return INTERRUPTED
    else:
        return 0
    return 1
