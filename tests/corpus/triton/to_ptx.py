"""Writes the PTX of each kernel in kernels/ into the folder that the argument names.

Each file there has a function `launch`, which is given a maker of tensors that hold nothing.
"""

import runpy
import sys
from pathlib import Path

from triton import JITFunction, MockTensor, knobs
from triton.backends.compiler import GPUTarget
from triton.runtime import driver


class Hopper:
    """As much of a driver as compiling needs."""

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)


def compile_only(kernel, grid):
    """Stands for kernel[grid], and specializes on the arguments as a launch does."""

    def write(*args, **options):
        ptx = kernel.run(*args, grid=grid, warmup=True, **options).asm["ptx"]
        Path(sys.argv[1], f"{kernel.module}.{kernel.__name__}.ptx").write_text(ptx)

    return write


knobs.cache.dir = "cache"
driver.set_active(Hopper())
JITFunction.__getitem__ = compile_only
for source in sorted(Path(__file__).parent.glob("kernels/*.py")):
    runpy.run_path(str(source), run_name=source.stem)["launch"](MockTensor)
