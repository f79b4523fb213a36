"""Optimize two real kernels, and show what ptxas makes of them before and after."""

import argparse

from tools import build, kernels, sass
from tools.optimizer import Optimizer
from tools.table import print_table

EXAMPLES = (
    ("param_helper_byvalue", "clang22", ()),
    ("nc_member_stencil", "nvcc", ("--restrict",)),
)
CAPTIONS = {
    "instructions": "SASS instructions",
    "registers": "registers",
    "stack": "bytes of stack",
    "local": "local accesses",
    "generic": "generic accesses",
    "loads": "global loads",
    "nc": "of them non-coherent",
}


def add_arguments(_parser: argparse.ArgumentParser) -> None:
    """There are none."""


def run(_args: argparse.Namespace) -> int:
    optimize = Optimizer(build.plain("ptxopt"))
    for name, producer, flags in EXAMPLES:
        original = kernels.ptx(name, producer).read_bytes()
        before, after = (
            sass.assemble(ptx, kernels.ARCH).total()
            for ptx in (original, optimize(original, *flags))
        )
        pattern = (kernels.FOLDER / f"{name}.cu").read_text().splitlines()[0].removeprefix("// ")
        steps = [producer, " ".join(["ptxopt", *flags]), f"ptxas -arch={kernels.ARCH}"]
        print(f"tests/kernels/{name}.cu: {' | '.join(steps)}\n{pattern}\n")
        rows = ([text, f"{before[key]:,}", f"{after[key]:,}"] for key, text in CAPTIONS.items())
        print_table(["", "without ptxopt", "with"], rows)
    return 0
