"""Measure again, and rewrite the tables of the README, docs/results.md and docs/testing.md.

Each is written as soon as it is measured. The benchmarks need an idle machine; to leave them out:
./dev results --skip 'benchmark*'
"""

import argparse
from fnmatch import fnmatch

from tools import build, install
from tools.paths import ROOT
from tools.process import DevError, say
from tools.results import pages
from tools.results.tables import TABLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(TABLES)
    parser.add_argument("--only", action="append", metavar="GLOB", help=f"may be repeated: {names}")
    parser.add_argument("--skip", action="append", metavar="GLOB", help="may be repeated")


def _matching(globs: list[str]) -> set[str]:
    for glob in globs:
        if not any(fnmatch(name, glob) for name in TABLES):
            raise DevError(f"'{glob}' matches none of {', '.join(TABLES)}")
    return {name for name in TABLES for glob in globs if fnmatch(name, glob)}


def run(args: argparse.Namespace) -> int:
    chosen = _matching(args.only or ["*"]) - _matching(args.skip or [])
    install.put_nvidia_on_path()
    build.plain("python/libptxopt-python.so")
    with build.frozen(build.plain, "ptxopt", "ptxopt-check") as programs:
        for name, (page, measure) in TABLES.items():
            if name not in chosen:
                continue
            if name not in pages.places(page):
                raise DevError(f"{page} has no place for the table '{name}'")
            pages.write(page, name, measure(programs))
            say(f"wrote {name} in {page.relative_to(ROOT)}")
    return 0
