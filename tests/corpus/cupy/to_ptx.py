"""Writes the PTX of each kernel in kernels/ into the folder that the argument names.

Each file there has a function `run`, which calls its kernels on arrays that hold nothing.
"""

import os
import re
import runpy
import sys
from pathlib import Path

import no_gpu

os.environ.update(CUPY_COMPILE_WITH_PTX="1", CUPY_CACHE_IN_MEMORY="1", CUPY_CACHE_DIR="cache")
loaded = no_gpu.install()
for source in sorted(Path(__file__).parent.glob("kernels/*.py")):
    runpy.run_path(str(source), run_name=source.stem)["run"]()
    while loaded:
        ptx = loaded.pop().rstrip(b"\0")
        name = re.search(rb"\.entry (\w+)", ptx)[1].decode()
        with Path(sys.argv[1], f"{source.stem}.{name}.ptx").open("xb") as file:
            file.write(ptx)
