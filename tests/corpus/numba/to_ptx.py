"""Writes the PTX of each kernel in kernels/ into the folder that the argument names."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

from numba.cuda import codegen, dispatcher

CAPABILITY = (9, 0)

# With a signature, @cuda.jit compiles at once: it asks for the device, then loads the kernel.
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=CAPABILITY)
dispatcher._Kernel.bind = lambda kernel: None
codegen.CUDACodeLibrary._ensure_cc = lambda library, asked: CAPABILITY

for source in sorted(Path(__file__).parent.glob("kernels/*.py")):
    for name, value in runpy.run_path(source, run_name=source.stem).items():
        if isinstance(value, dispatcher.CUDADispatcher) and not value.targetoptions.get("device"):
            (kernel,) = value.overloads.values()
            # Numba links LTO IR by default, so this is the PTX that ptxas gets.
            ptx = kernel._codelibrary.get_lto_ptx().rstrip("\0")
            Path(sys.argv[1], f"{source.stem}.{name}.ptx").write_text(ptx)
