"""Check ptxopt on generated CUDA C++, against the same source run on the host.

The four producers compile each kernel with and without optimization. ptxopt gets it with several
sets of flags, most with -O3; flags that are not listed here go to ptxopt too. Seeds from 0 give
kernels of pointers, those from 1000000 of index arithmetic, from 2000000 of buffers, and from
3000000 of arrays. One seed always gives the same kernel: ./dev cudafuzz --seed 7 --count 1
"""

import argparse
import shlex
import shutil
import time
from pathlib import Path

from tools import build, cache, fuzz_reports, kernels
from tools.checker import Checker
from tools.cuda_generator import modules
from tools.cuda_generator.builds import BUILDS
from tools.cuda_generator.families import Families, batches, builds_for, first_batches
from tools.cuda_generator.findings import Finding, Outcome
from tools.optimizer import Optimizer, checked_flags
from tools.paths import CACHE
from tools.process import DevError, in_parallel, say
from tools.table import print_table

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=500, help="how many kernels (500)")
    parser.add_argument(
        "--seed", type=int, help="the first kernel's seed; without it, a quarter are of each family"
    )
    parser.add_argument(
        "--producer", action="append", choices=kernels.PRODUCERS, help="only this; may be repeated"
    )
    parser.add_argument(
        "--builds",
        type=int,
        default=len(BUILDS),
        metavar="N",
        help=f"compile each kernel in only N of the {len(BUILDS)} ways, chosen by its batch",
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
    made_by = finding.build
    folder = CACHE / "cudafuzz" / f"{finding.seed}-{made_by.producer}-{made_by.level}"
    source = f"// {shlex.join(made_by.command)} k.cu\n{finding.source}"
    cache.write(folder / "k.cu", source.encode())
    if finding.launch_file:
        cache.write(folder / "k.launch", finding.launch_file.encode())
    cache.write(folder / "k.ptx", modules.join([finding.original]))
    (folder / "bad.ptx").unlink(missing_ok=True)
    if finding.output:
        cache.write(folder / "bad.ptx", modules.join([finding.output]))
    flags = " ".join(finding.flags) or "no flag"
    print(f"{label}: seed {finding.seed}, {made_by}, {flags}: {finding.reason}")
    print(f"  {folder}", flush=True)


def run(args: argparse.Namespace) -> int:
    if min(args.count, args.failures, args.builds) < 1 or (args.seed or 0) < 0:
        raise DevError("--count, --failures and --builds must be at least 1, and --seed at least 0")
    if args.ptxopt and not args.ptxopt.is_file():
        raise DevError(f"{args.ptxopt} is not a program")
    chosen = [each for each in BUILDS if each.producer in (args.producer or kernels.PRODUCERS)]
    make = build.sanitized if args.sanitize else build.plain
    wanted = first_batches(args.count) if args.seed is None else batches(args.seed, args.count)
    total = Outcome()
    with build.frozen(make, "ptxopt", "ptxopt-check") as programs:
        if args.ptxopt:
            shutil.copy(args.ptxopt, programs / "ptxopt")
        families = Families(Optimizer(programs), Checker(programs), checked_flags(args.passed_on))

        def work(seeds: range) -> Outcome:
            if len(total.failures) >= args.failures:
                return Outcome()
            return families.run(seeds, builds_for(seeds, chosen, args.builds))

        last_word = time.monotonic()
        for outcome in in_parallel(work, wanted):
            for failure in outcome.failures[: max(args.failures - len(total.failures), 0)]:
                _keep(failure, "failed")
            for label, findings in ("set aside", outcome.set_aside), ("unusable", outcome.unusable):
                for finding in findings if args.verbose else []:
                    _keep(finding, label)
            total.add(outcome)
            if time.monotonic() - last_word > 60:
                last_word = time.monotonic()
                say(f"{total.counts['kernels']:,} kernels so far")
        for table in fuzz_reports.of_kernels(total, families.passes):
            print_table(*table)
    return 1 if total.failures else 0
