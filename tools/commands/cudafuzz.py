"""Check ptxopt on generated CUDA C++, against the same source run on the host.

The four producers compile each kernel with and without optimization. ptxopt gets it with no
promise, with one that the kernel keeps, and with all of those; flags that are not listed here go to
ptxopt too. One seed always gives the same kernel: ./dev cudafuzz --seed 7 --count 1
"""

import argparse
import shlex
import shutil
import time
from pathlib import Path

from tools import build, cache, fuzz_reports, kernels
from tools.checker import Checker
from tools.cuda_generator import modules, sources
from tools.cuda_generator.builds import BUILDS
from tools.cuda_generator.fuzzer import Finding, Fuzzer, Outcome, batches
from tools.optimizer import Optimizer, checked_flags
from tools.paths import CACHE
from tools.process import DevError, in_parallel, say
from tools.table import print_table

PASSES_ON = True
SAMPLE = 20
"""Rewrites are counted in one batch of so many."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=500, help="how many kernels (500)")
    parser.add_argument("--seed", type=int, default=0, help="the first kernel's seed (0)")
    parser.add_argument(
        "--producer", action="append", choices=kernels.PRODUCERS, help="only this; may be repeated"
    )
    parser.add_argument("--ptxopt", type=Path, metavar="PROGRAM", help="test this one instead")
    parser.add_argument(
        "--failures", type=int, default=20, help="stop after the batch that makes this many (20)"
    )
    parser.add_argument(
        "--verbose", action="store_true", help="also print and keep what is set aside or unusable"
    )
    build.add_sanitize_option(parser)


def _keep(finding: Finding, label: str) -> None:
    kernel, made_by = finding.case.kernel, finding.build
    folder = CACHE / "cudafuzz" / f"{kernel.seed}-{made_by.producer}-{made_by.level}"
    source = f"// {shlex.join(made_by.command)} k.cu\n{sources.device_source([kernel])}"
    cache.write(folder / "k.cu", source.encode())
    cache.write(folder / "k.launch", sources.launch_file([kernel]).encode())
    cache.write(folder / "k.ptx", modules.join([finding.case.original]))
    (folder / "bad.ptx").unlink(missing_ok=True)
    if finding.output:
        cache.write(folder / "bad.ptx", modules.join([finding.output]))
    flags = " ".join(finding.flags) or "no flag"
    print(f"{label}: seed {kernel.seed}, {made_by}, {flags}: {finding.reason}")
    print(f"  {folder}", flush=True)


def run(args: argparse.Namespace) -> int:
    if args.count < 1 or args.failures < 1 or args.seed < 0:
        raise DevError("--count and --failures must be at least 1, and --seed at least 0")
    if args.ptxopt and not args.ptxopt.is_file():
        raise DevError(f"{args.ptxopt} is not a program")
    chosen = [each for each in BUILDS if each.producer in (args.producer or kernels.PRODUCERS)]
    make = build.sanitized if args.sanitize else build.plain
    total = Outcome()
    with build.frozen(make, "ptxopt", "ptxopt-check") as programs:
        if args.ptxopt:
            shutil.copy(args.ptxopt, programs / "ptxopt")
        fuzzer = Fuzzer(Optimizer(programs), Checker(programs), checked_flags(args.passed_on))

        def work(numbered: tuple[int, range]) -> Outcome:
            number, seeds = numbered
            if len(total.failures) >= args.failures:
                return Outcome()
            return fuzzer.run(seeds, chosen, is_sampled=number % SAMPLE == 0)

        last_word = time.monotonic()
        for outcome in in_parallel(work, enumerate(batches(args.seed, args.count))):
            for failure in outcome.failures[: max(args.failures - len(total.failures), 0)]:
                _keep(failure, "failed")
            for label, findings in ("set aside", outcome.set_aside), ("unusable", outcome.unusable):
                for finding in findings if args.verbose else []:
                    _keep(finding, label)
            total.add(outcome)
            if time.monotonic() - last_word > 60:
                last_word = time.monotonic()
                say(f"{total.counts['kernels']:,} kernels so far")
        passes = [name for name, is_on in fuzzer.optimize.passes().items() if is_on]
        for table in fuzz_reports.of_kernels(total, passes):
            print_table(*table)
    return 1 if total.failures else 0
