"""Runs a Python program under ptxopt.enable()."""

import importlib.util
import itertools
import runpy
import sys
from pathlib import Path
from typing import NoReturn

import ptxopt

USAGE = """usage: python -m ptxopt [flags] SCRIPT [arguments]
       python -m ptxopt [flags] -m MODULE [arguments]"""
HELP = """
Runs the program, and optimizes the kernels that Triton, Numba, Warp and CuPy compile for it.
The flags are those of ptxopt.enable(), such as -O3, --restrict=NAME and --report."""


def refuse(reason: str) -> NoReturn:
    print(f"ptxopt: error: {reason}\n{USAGE}", file=sys.stderr)
    sys.exit(2)


def is_importable(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


def main(arguments: list[str]) -> None:
    flags = list(itertools.takewhile(lambda word: word[:1] == "-" and word != "-m", arguments))
    command = arguments[len(flags) :]
    if {"-h", "--help", "--version"} & {*flags}:
        print(f"ptxopt {ptxopt.__version__}" if "--version" in flags else f"{USAGE}\n{HELP}")
        return
    if command in ([], ["-m"]):
        refuse("no program to run")
    try:
        ptxopt.enable(*flags)
    except ptxopt.OptionError as error:
        refuse(str(error))
    if command[0] == "-m":
        if not is_importable(command[1]):
            refuse(f"no module named '{command[1]}'")
        sys.argv = command[1:]
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        return
    script = Path(command[0])
    if not script.exists():
        refuse(f"no such file: '{script}'")
    sys.argv = command
    # Python put the working directory there, for -m; a script has its own folder instead.
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = str(script.resolve().parent)
    runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
