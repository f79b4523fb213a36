"""Build, then run the unit tests and the tests of the programs.

Other arguments go to pytest: ./dev test -k traps
Then Criterion runs only the cases that they choose.
"""

import argparse
import re
import sys

from tools import build, expectations, install
from tools.paths import ROOT
from tools.process import JOBS, Command, attempt, succeeds

PASSES_ON = True
PACKAGES = ("clang-14", "clang-19", "clang-22", "binutils", "cmake", "make", "git", "groff-base")
# clang 22 links CUDA through a program of clang-tools.
FOR_THE_LAUNCHER = ("ccache", "sccache", "clang-tools-22")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_sanitize_option(parser)
    parser.add_argument("--all", action="store_true", help="also run those with large downloads")


def _chosen_cases(pytest: Command) -> list[str]:
    """The files whose tests pytest would run."""
    listing = attempt([*pytest, "--collect-only", "--verbosity=-1"], cwd=ROOT).stdout.decode()
    return [f"tests/{name}.ptx" for name in re.findall(r"/test_cases\.py::\w+\[(.+)\]", listing)]


def run(args: argparse.Namespace) -> int:
    install.debian(*PACKAGES, *FOR_THE_LAUNCHER)
    install.put_nvidia_on_path()
    folder = build.sanitized() if args.sanitize else build.plain()
    env = {"PTXOPT_BUILD": str(folder), **build.SANITIZER_ENVIRONMENT}
    unit_tests = ["meson", "test", "-C", str(folder), "--no-rebuild", "--print-errorlogs"]
    workers = ["--numprocesses", str(JOBS)] if JOBS > 1 else []
    left_out = {"heavy": not args.all, "own_build": args.sanitize, "browser": args.sanitize}
    markers = " and ".join(f"not {marker}" for marker, is_out in left_out.items() if is_out)
    pytest = [sys.executable, "-m", "pytest", "-q", "-m", markers, *workers, *args.passed_on]
    if args.sanitize:
        # Python cannot load a sanitized library, so `import ptxopt` keeps that of the plain build.
        # One test compares the two builds' checkers.
        build.plain("python/libptxopt-python.so", "ptxopt-check")
        pytest += ["--ignore=tests/python", "--ignore=tests/jits"]
    steps: list[Command] = [pytest] if args.passed_on else [unit_tests, pytest]
    if args.passed_on and (cases := _chosen_cases(pytest)):
        steps.insert(0, expectations.command(folder, cases))
    failed = [step for step in steps if not succeeds(step, cwd=ROOT, env=env)]
    return 1 if failed else 0
