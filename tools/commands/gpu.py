"""Time the test kernels on a GPU, original against optimized, and compare their output bytes.

A machine with a GPU needs neither compilers nor Python: copy there the folder that --prepare makes,
and start its `run` script. Each kernel is measured at -O2 and at -O3, and on its fallback if it has
one. Other flags go to ptxopt; without any, it is also measured with --restrict. The cases of
reports/ get their own flags first.
"""

import argparse
import subprocess
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from tools import build, cache, kernels
from tools.gpu.folder import BUDGET, RUNNER, STAND_IN, prepare
from tools.optimizer import checked_flags
from tools.process import DevError, say

PASSES_ON = True
RUNNER_OPTIONS = ("repeats", "caches", "budget", "output")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kernels", nargs="*", help="globs; by default all with a launch file")
    parser.add_argument(
        "--producer", action="append", choices=kernels.PRODUCERS, help="default: nvcc and clang22"
    )
    parser.add_argument("--repeats", type=int, metavar="N", help="timed launches of each kernel")
    parser.add_argument("--caches", choices=("warm", "cold", "both"), help="default: both")
    parser.add_argument(
        "--budget", type=int, metavar="SECONDS", help=f"the most that the run takes: {BUDGET}"
    )
    parser.add_argument("--output", metavar="FILE", help="also write the tables to this new file")
    parser.add_argument(
        "--executor", action="store_true", help="run a few blocks on the CPU instead, untimed"
    )
    folder = parser.add_mutually_exclusive_group()
    folder.add_argument("--prepare", type=Path, metavar="FOLDER", help="only make this new folder")
    folder.add_argument("--prepared", type=Path, metavar="FOLDER", help="run it; build nothing")


def _chosen(globs: Sequence[str]) -> list[str]:
    names = kernels.launched_names()
    for glob in globs:
        if not any(fnmatch(name, glob) for name in names):
            raise DevError(f"no kernel with a launch file matches '{glob}'")
    return [name for name in names if any(fnmatch(name, glob) for glob in globs or ["*"])]


def run(args: argparse.Namespace) -> int:
    flags = checked_flags(args.passed_on)
    options = [f"--driver=./{STAND_IN}"] if args.executor else []
    given = {name: getattr(args, name) for name in RUNNER_OPTIONS}
    options += [f"--{name}={value}" for name, value in given.items() if value is not None]
    if args.prepared:
        if args.kernels or args.producer or flags:
            raise DevError("a prepared folder's kernels, producers and flags are fixed")
        if not (args.prepared / "run").is_file():
            raise DevError(f"{args.prepared} was not made by --prepare")
        return subprocess.call(["sh", args.prepared.resolve() / "run", *options])

    if args.prepare and any(given[name] is not None for name in ("caches", "budget", "output")):
        raise DevError("--caches, --budget and --output belong to the run, not to --prepare")
    names = _chosen(args.kernels)
    built = build.plain("ptxopt", RUNNER, STAND_IN)
    if not (args.prepare or args.executor):
        status = subprocess.call([built / RUNNER], stdout=subprocess.DEVNULL)
        if status != 0:
            say("nothing was measured; --executor tries all but the GPU, --prepare packs for one")
            return status
    with cache.scratch() as scratch:
        folder = args.prepare or scratch / "benchmark"
        prepare(folder, built, names, args.producer or ["nvcc", "clang22"], *flags)
        if args.prepare:
            say(f"copy {folder} to a machine with a GPU, and start its `run` script")
            return 0
        return subprocess.call(["sh", folder / "run", *options])
