"""Count what ptxas makes of each module, before and after ptxopt.

Other flags go to ptxopt: ./dev score 'kernels/nc_*' nvjpeg --restrict
Stack and spills are bytes; loads, stores and nc are global accesses in the SASS; the "run"
columns are PTX instructions and global accesses that ptxopt-check executed. Under -O3 the code is
counted without the fallbacks, and "whole" and the resources with them.
"""

import argparse

from tools import benchmark, build, corpus, kernels
from tools.optimizer import Optimizer, checked_flags
from tools.scoreboard import board, frames, measure, pairs, stacks, wants, worth
from tools.table import print_table, table_text

PASSES_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "modules",
        nargs="*",
        help=f"kernels, kernels/GLOB, {corpus.SELECTION_HELP}; by default kernels and sample",
    )
    parser.add_argument("--producer", action="append", choices=kernels.PRODUCERS)
    parser.add_argument("--function", default="*", metavar="GLOB", help="count only these")
    parser.add_argument("--arch", help="by default sm_90, and for the corpus each module's own")
    parser.add_argument("--each", action="store_true", help="a row for each module of the corpus")
    parser.add_argument(
        "--resources", action="store_true", help="only registers, stack and spills: twice as fast"
    )
    parser.add_argument(
        "--counts",
        action=argparse.BooleanOptionalAction,
        help="execute with ptxopt-check; by default only test kernels that have a launch file",
    )
    report = parser.add_mutually_exclusive_group()
    report.add_argument(
        "--worth", nargs="?", const="*", metavar="GLOB", help="what each pass, or these, adds"
    )
    report.add_argument("--frames", action="store_true", help="frames filled from parameters")
    report.add_argument("--stacks", action="store_true", help="small frames, and why they stay")
    report.add_argument("--wants", action="store_true", help="the cases of kernels/reports/")
    report.add_argument("--time", action="store_true", help="ptxas's CPU time, with no cache")
    report.add_argument("--pairs", action="store_true", help="structs against __restrict__")


def run(args: argparse.Namespace) -> int:
    flags = checked_flags(args.passed_on)
    producers = args.producer or kernels.PRODUCERS
    executes = args.counts is not False and not (args.frames or args.time or args.wants)
    programs = ["ptxopt", *["ptxopt-check"] * executes, *["ptxopt-ptxas"] * args.time]
    with build.frozen(build.plain, *programs) as folder:
        if args.pairs:
            pairs.print_pairs(folder, producers, *flags)
            return 0
        if args.wants:
            print(table_text(*wants.table(Optimizer(folder), *flags), words=2))
            return 0
        subjects = measure.subjects(args.modules or ["kernels", "sample"], producers)
        scorer = measure.Scorer(folder, args.arch, args.function, not args.resources, args.counts)
        if args.frames:
            frames.print_frames(Optimizer(folder), subjects, *flags)
        elif args.stacks:
            print_table(*stacks.table(Optimizer(folder), scorer.scores(subjects, *flags), *flags))
        elif args.time:
            header, *rows = benchmark.build_times(folder, [each.path for each in subjects], *flags)
            print_table(header, rows)
        elif args.worth:
            print_table(*worth.table(scorer, subjects, args.worth, *flags))
        else:
            board.print_board(scorer.scores(subjects, *flags), args.each)
    return 0
