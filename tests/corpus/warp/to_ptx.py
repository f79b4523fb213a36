"""Writes the PTX of each file in kernels/ into the folder that the argument names.

A file with a function `run` has integrands, each of which warp.fem makes into a module when it is
first used. Their launches are not carried out.
"""

import importlib
import shutil
import sys
from pathlib import Path

import warp as wp

KERNELS = Path(__file__).parent / "kernels"


def write(module, name):
    (ptx,) = wp.compile_aot_module(module, arch=90, use_ptx=True)
    shutil.copy(ptx, Path(sys.argv[1], f"{name}.ptx"))


def compile_only(kernel, *args, **options):
    """Stands for wp.launch. Warp's own kernels are left out."""
    if kernel.module.name.startswith(f"{source.stem}."):
        write(kernel.module, kernel.module.name.rpartition("_")[0])


wp.config.kernel_cache_dir = "cache"
wp.init()
wp.set_device("cpu")
wp.launch = compile_only
sys.path.append(str(KERNELS))
for source in sorted(KERNELS.glob("*.py")):
    module = importlib.import_module(source.stem)
    if hasattr(module, "run"):
        module.run()
    else:
        write(module, source.stem)
