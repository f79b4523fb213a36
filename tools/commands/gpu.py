"""Time the test kernels on a GPU, original against optimized, and compare their output bytes.

A machine with a GPU needs neither compilers nor Python: copy there the folder that --prepare makes,
and start its `run` script. Other flags go to ptxopt; without any, each kernel is measured both with
no promise and with --restrict. The cases of reports/ get their own flags first.
"""

import argparse
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from tools import build, cache, kernels, report_cases
from tools.optimizer import Optimizer, checked_flags
from tools.process import DevError, say

PASSES_ON = True
RUNNER = "ptxopt-bench"
STAND_IN = "executor-driver.so"
SCRIPT = """#!/bin/sh
# Options go to {runner}. Its first run, with no files, prints the head of the table.
cd "$(dirname "$0")" || exit
./{runner} "$@" || exit
status=0
{runs}
exit $status
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kernels", nargs="*", help="globs; by default all with a launch file")
    parser.add_argument(
        "--producer", action="append", choices=kernels.PRODUCERS, help="default: nvcc and clang22"
    )
    parser.add_argument("--repeats", type=int, metavar="N", help="timed launches of each kernel")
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


def _write_modules(
    folder: Path, optimize: Optimizer, name: str, producer: str, flags: Sequence[str]
) -> Iterator[list[str]]:
    """Yields the runner's files for each variant; --restrict is left out where it adds nothing."""
    stem = name.replace("/", "-")
    original = kernels.ptx(name, producer).read_bytes()
    flags = [*report_cases.flags_of(name), *flags]
    variants = {optimize(original, *flags): "optimized"}
    if not flags:
        variants.setdefault(optimize(original, "--restrict"), "restrict")
    shutil.copy(kernels.launch_file(name), folder / f"{stem}.launch")
    (folder / f"{stem}.{producer}.ptx").write_bytes(original)
    for ptx, variant in variants.items():
        (folder / f"{stem}.{producer}.{variant}.ptx").write_bytes(ptx)
        yield [f"{stem}.launch", f"{stem}.{producer}.ptx", f"{stem}.{producer}.{variant}.ptx"]


def prepare(
    folder: Path, built: Path, names: Sequence[str], producers: Sequence[str], *flags: str
) -> None:
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise DevError(f"cannot make {folder}: {error.strerror}") from error
    for program in (RUNNER, STAND_IN):
        shutil.copy(built / program, folder)
    runs = [
        f'./{RUNNER} "$@" {shlex.join(files)} || status=1'
        for name in names
        for producer in producers
        for files in _write_modules(folder, Optimizer(built), name, producer, flags)
    ]
    (folder / "run").write_text(SCRIPT.format(runner=RUNNER, runs="\n".join(runs)))
    (folder / "run").chmod(0o755)


def run(args: argparse.Namespace) -> int:
    flags = checked_flags(args.passed_on)
    options = [f"--driver=./{STAND_IN}"] if args.executor else []
    options += [] if args.repeats is None else [f"--repeats={args.repeats}"]
    if args.prepared:
        if args.kernels or args.producer or flags:
            raise DevError("a prepared folder's kernels, producers and flags are fixed")
        if not (args.prepared / "run").is_file():
            raise DevError(f"{args.prepared} was not made by --prepare")
        return subprocess.call(["sh", args.prepared.resolve() / "run", *options])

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
