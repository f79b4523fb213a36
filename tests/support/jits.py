"""Runs code beside a real JIT compiler, with no GPU, and looks into the cubins that it loads."""

import itertools
import os
import pickle
import re
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.adoption import call, environment
from tools import cache, install
from tools.corpus.jits import SOURCES
from tools.paths import PYTHON, TESTS

DRIVERS = TESTS / "jits/drivers"
# CI leaves out two, for the size of their downloads.
JITS = [
    "triton",
    "numba",
    *(pytest.param(name, marks=pytest.mark.heavy) for name in ("warp", "cupy")),
]


class Jit:
    """Its processes share their caches on disk."""

    def __init__(self, name: str, folder: Path):
        self.name, self.folder = name, folder
        self.python = install.python_with(*SOURCES[name].requirements)
        self._numbers = itertools.count()
        path = [PYTHON, DRIVERS, TESTS / "corpus/cupy"]
        caches = ("TRITON_CACHE_DIR", "NUMBA_CACHE_DIR", "WARP_CACHE_PATH", "CUPY_CACHE_DIR")
        self.variables = dict.fromkeys(caches, folder / "cache")
        self.variables["PYTHONPATH"] = os.pathsep.join(map(str, path))
        if name == "warp":  # Its PTX is too new for ptxas 13.0.
            self.variables["CUDA_HOME"] = install.newer_ptxas().parent.parent

    def run(self, code: str, **variables):
        """What the code put into `seen`. In it, `import jit` brings in the JIT and its kernels."""
        script = self.folder / f"scenario_{next(self._numbers)}.py"
        text = textwrap.dedent(code).replace("import jit\n", f"import for_{self.name} as jit\n")
        script.write_text(text)
        out = script.with_suffix(".pickle")
        env = environment(**{**self.variables, **variables})
        printed = call(self.python, DRIVERS / "scenario.py", script, out, env=env, cwd=self.folder)
        return SimpleNamespace(printed=printed, **pickle.loads(out.read_bytes()))


def _dump(option: str, cubin: bytes) -> str:
    with cache.scratch() as folder:
        (folder / "k.cubin").write_bytes(cubin)
        return call("cuobjdump", option, folder / "k.cubin")


def sass(cubin: bytes) -> list[str]:
    instructions = re.findall(r"/\*[0-9a-f]{4}\*/\s+(.*?);", _dump("-sass", cubin))
    assert instructions
    return instructions


def registers(cubin: bytes) -> int:
    return int(re.search(r"REG:(\d+)", _dump("-res-usage", cubin))[1])


def is_promoted(cubin: bytes) -> bool:
    """Whether it has a non-coherent load, which these kernels get only from a promise."""
    return any(re.search(r"LDG\S*\.CONSTANT", instruction) for instruction in sass(cubin))
