"""Measure the release build's time and memory, as ratios taken in this run.

Times are CPU times, user and system, the least of several runs. Other flags go to ptxopt.
"""

import argparse

from tools import build, shapes
from tools.benchmark import PARTS, RUNS, Bench
from tools.optimizer import checked_flags
from tools.process import DevError, output_of
from tools.table import print_table

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    parser.add_argument("--shape", default="*", metavar="GLOB", help=", ".join(shapes.SHAPES))
    parser.add_argument("--runs", type=int, default=RUNS, metavar="N", help="of each timing")


def run(args: argparse.Namespace) -> int:
    flags = checked_flags(args.passed_on)
    if args.runs < 1:
        raise DevError("--runs must be at least 1")
    with build.frozen(build.release, "ptxopt") as folder:
        print(output_of([folder / "ptxopt", "--version"]).decode())
        bench = Bench(folder / "ptxopt", flags, args.runs, args.shape, folder)
        for name in args.only or PARTS:
            header, *rows = PARTS[name](bench)
            print_table(header, rows)
    return 0
