"""Reads the command line of ./dev and runs one module of tools/commands."""

import argparse
import importlib
import os
import pkgutil
import sys

from tools import commands
from tools.process import DevError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev", description="Build, test and measure ptxopt.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        description = module.__doc__ or ""
        subparser = subparsers.add_parser(
            found.name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(subparser)
        subparser.set_defaults(command=module)
    return parser


def main() -> int:
    parser = _parser()
    args, passed_on = parser.parse_known_args()
    if passed_on and not getattr(args.command, "PASSES_ON", False):
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    args.passed_on = passed_on
    # With no CC, meson builds through any sccache that it finds, which leaves a server running.
    os.environ.setdefault("CC", "cc")
    try:
        return int(args.command.run(args))
    except DevError as error:
        print(f"dev: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
