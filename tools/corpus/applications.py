"""Programs that users build, taken from their binary packages."""

import functools
import json
import shutil
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ptxopt.report import targets
from tools import cache, install
from tools.corpus.source import Source, Unpacked, extract_fatbins
from tools.process import DevError, output_of

XGBOOST_WHEEL = "xgboost==3.2.0"


@dataclass(frozen=True)
class Application(Unpacked):
    """A program's modules that have kernels: those for its newest target, each text once."""

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        found = _distinct(cache.made_folder(folder, self.fill))
        return [path for path in found if wanted(path.stem)]


@functools.cache
def _distinct(folder: Path) -> list[Path]:
    by_target: dict[int, dict[str, Path]] = {}
    for path in sorted(folder.glob("*.ptx")):
        text = path.read_bytes()
        target = targets.number_of(targets.target_of(text))
        if target and b".entry" in text:
            by_target.setdefault(target, {}).setdefault(cache.digest(text), path)
    return list(by_target[max(by_target)].values())


def _from_python_package(requirement: str, library: str) -> Application:
    return Application(
        lambda folder: extract_fatbins([install.unpacked(requirement) / library], folder)
    )


def _from_conda_forge(package: str, library: str) -> Application:
    """Only the package's own file is fetched, as the solver wants a GPU's driver."""

    def fill(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise DevError(f"install micromamba, which fetches {package}")
        found = output_of(["micromamba", "search", "--json", "-c", "conda-forge", package])
        address = json.loads(found)["result"]["pkgs"][0]["url"]
        with cache.scratch() as fetched:
            urllib.request.urlretrieve(address, fetched / "package.conda")
            output_of(["micromamba", "package", "extract", "package.conda", "files"], cwd=fetched)
            extract_fatbins([fetched / "files" / library], folder)

    return Application(fill)


SOURCES: dict[str, Source] = {
    "gromacs": _from_conda_forge(
        "gromacs=2026.0=nompi_cuda_h39c90b0_1", "lib.SSE2/libgromacs.so.11.0.0"
    ),
    "xgboost": _from_python_package(XGBOOST_WHEEL, "xgboost/lib/libxgboost.so"),
    "llama": _from_conda_forge("llama.cpp=6800=cuda126_h9831804_0", "lib/libggml-cuda.so"),
    "lammps": _from_conda_forge(
        "lammps=2024.08.29=cuda129_py313_h61b6173_mpi_mpich_9", "lib/liblammps.so.0"
    ),
}

# About 200 kernels of each: light modules from each family of kernels, roughly by its share.
FAMILIES = {
    "gromacs": {
        "non-bonded forces": (16, 18),
        "free energy": (4,),
        "pair lists and buffers": (2, 10, 12, 22, 24, 28, 32),
        "integration and constraints": (36, 42, 46, 50),
        "bonded forces": (54,),
        "PME": (72, 76, 78, 80),
    },
    "xgboost": {
        "data": (10, 30),
        "ranking": (16,),
        "metrics": (40,),
        "objectives": (47, 48),
        "trees": (54, 60, 63),
    },
    "llama": {
        "quantized products": (99,),
        "floating-point products": (111,),
        "attention": (63, 118),
        "copies and norms": (15, 31),
    },
    "lammps": {
        "pair forces": (1207, 1238),
        "neighbour lists": (1115,),
        "bonded forces": (1149,),
        "integration": (1176,),
    },
}

SAMPLE = tuple(
    f"{source}/*.{number}"
    for source, families in FAMILIES.items()
    for numbers in families.values()
    for number in numbers
)
