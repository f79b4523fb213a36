"""Prove the algebraic rules with an SMT solver, at full width.

A rule is a kernel of a few instructions. ptxopt rewrites it, and Z3 shows that the output does the
same on every launch that passes its test, and that an ordinary launch passes.
"""

import argparse
import time
from fnmatch import fnmatch

from tools import build
from tools.optimizer import Optimizer
from tools.process import DevError
from tools.proofs.code import UnprovedError
from tools.proofs.rule import Rule, kernel
from tools.proofs.rules.table import RULES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", default=["*"], metavar="GLOB", help="only these rules")
    parser.add_argument("--show", action="store_true", help="print each kernel, before and after")


def _is_proved(rule: Rule, optimize: Optimizer, shows: bool) -> bool:
    output, start = rule.optimized(optimize), time.monotonic()
    if shows:
        print(kernel(rule.body), output, sep="\n")
    try:
        grounds = "under its test" if rule.check(output) else "for every launch"
    except UnprovedError as error:
        print(f"{rule.name}: NOT PROVED: {error}", flush=True)
        return False
    print(f"{rule.name}: proved {grounds}, in {time.monotonic() - start:.1f} s", flush=True)
    return True


def run(args: argparse.Namespace) -> int:
    rules = [rule for rule in RULES if any(fnmatch(rule.name, glob) for glob in args.names)]
    if not rules:
        raise DevError(f"no rule is named {' or '.join(args.names)}")
    optimize = Optimizer(build.plain("ptxopt"))
    proved = sum(_is_proved(rule, optimize, args.show) for rule in rules)
    print(f"{proved} of {len(rules)} rules are proved")
    return 0 if proved == len(rules) else 1
