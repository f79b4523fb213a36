"""Kernels in Python, which a JIT compiler in an environment of its own turns into PTX."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import cache, install
from tools.corpus.source import DRIVERS, Source
from tools.process import output_of, say

NUMPY = "numpy==2.4.6"
CUDA = (
    "cuda-pathfinder==1.10.2",
    "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
)
NUMBA = (
    "numba-cuda==0.30.4",
    "numba==0.68.1",
    "llvmlite==0.50.0",
    "cuda-bindings==13.5.1",
    "cuda-core==1.3.1",
    "packaging==26.4",
    "nvidia-nvvm==13.0.88",
    "nvidia-nvjitlink==13.0.88",
)


@dataclass(frozen=True)
class Jit:
    """`scripts` holds the kernels, and to_ptx.py, which writes their PTX into a given folder."""

    scripts: Path
    requirements: tuple[str, ...]

    def _fill(self, folder: Path) -> None:
        python = install.python_with(*self.requirements)
        say(f"compiling the kernels for {self.scripts.name}")
        # The JIT keeps its own cache in the working folder, so it starts with none.
        with cache.scratch() as working:
            output_of([python, "-E", "-B", self.scripts / "to_ptx.py", folder], cwd=working)

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        scripts = sorted(self.scripts.rglob("*.py"))
        texts = (part for script in scripts for part in (script.name, script.read_bytes()))
        key = cache.digest(*self.requirements, *texts)
        found = cache.remade_folder(folder, key, self._fill).glob("*.ptx")
        return sorted(path for path in found if wanted(path.stem))


SOURCES: dict[str, Source] = {
    "numba": Jit(DRIVERS / "numba", (*NUMBA, NUMPY, *CUDA)),
    "warp": Jit(DRIVERS / "warp", ("warp-lang==1.20.1", NUMPY)),
    "cupy": Jit(DRIVERS / "cupy", ("cupy-cuda13x==14.2.0", NUMPY, *CUDA)),
    "triton": Jit(DRIVERS / "triton", ("triton==3.9.0",)),
}
