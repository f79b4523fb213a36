"""The command line of ptxopt-report."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

import ptxopt

OWN = (
    "-h",
    "--help",
    "--json",
    "--html",
    "--save",
    "--arch",
    "--kernel",
    "--top",
    "--jobs",
    "--version",
)
EMPTY_MODULE = ".version 7.0\n.target sm_80\n"


def _count(text: str) -> int:
    if not re.fullmatch("[0-9]+", text) or int(text) == 0:
        raise argparse.ArgumentTypeError(f"takes a number above 0, not '{text}'")
    return int(text)


def _arch(text: str) -> str:
    if not re.fullmatch(r"sm_\d+[a-z]?", text):
        raise argparse.ArgumentTypeError(f"takes a target such as sm_90, not '{text}'")
    return text


def _path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("needs a path")
    # Path.expanduser raises on a name such as ~draft.ptx.
    return Path(os.path.expanduser(text))  # noqa: PTH111


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        prog="ptxopt-report",
        usage="%(prog)s [ptxopt's options] [options] INPUT...",
        description="Counts what ptxopt would gain on a program, after ptxas, without a rebuild.",
        epilog="Any other option goes to ptxopt; see ptxopt --help.",
        allow_abbrev=False,
    )
    add = made.add_argument
    add(
        "inputs",
        nargs="+",
        type=_path,
        metavar="INPUT",
        help="an executable, library, object, wheel, PTX file or folder",
    )
    add("--json", action="store_true", help="print one object a line for each kernel instead")
    add("--html", type=_path, metavar="FILE", help="also write a page, with each kernel's diff")
    add("--save", type=_path, metavar="DIR", help="keep each module's PTX, before and after")
    add(
        "--arch",
        type=_arch,
        metavar="sm_NN",
        help="the GPU to count for; by default the newest target",
    )
    add(
        "--kernel",
        action="append",
        default=[],
        metavar="GLOB",
        help="only those with this in their name; may be repeated",
    )
    add(
        "--top",
        type=_count,
        default=10,
        metavar="N",
        help="rows of kernels that gain and lose (10)",
    )
    add(
        "--jobs",
        type=_count,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="programs to run at once; by default one for each core",
    )
    add("--version", action="version", version=f"%(prog)s {ptxopt.__version__}")
    return made


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """`flags` has the options that are ptxopt's. Exits with status 2 on a bad one."""
    made = parser()
    # argparse would take `--skip='void f(*)'` for an input, because of its space.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = [
        each
        for each in arguments[:end]
        if re.match("-.", each) and each.partition("=")[0] not in OWN
    ]
    paths = [f"./{each}" if each.startswith("-") else each for each in arguments[end + 1 :]]
    options = made.parse_intermixed_args(
        [each for each in arguments[:end] if each not in flags] + paths
    )
    try:
        ptxopt.run(EMPTY_MODULE, *flags)
    except ptxopt.OptionError as error:
        made.error(str(error))
    options.flags = tuple(flags)
    return options
