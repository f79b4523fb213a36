"""Finds the two programs that a hook runs: ptxopt-ptxas, and a ptxas to suit the JIT."""

import os
import re
import shutil
import sys
from pathlib import Path

from ptxopt._errors import Error
from ptxopt._library import library_path
from ptxopt.report import toolkit

Release = tuple[int, int]

_WRAPPER = "ptxopt-ptxas"


def wrapper() -> Path:
    """The one that was installed or built with the library: one on PATH may be another version."""
    # Beside the library's folder in a build, and in bin/ there after `pip install --target`.
    above = library_path().absolute().parent.parent
    places = [above / _WRAPPER, above / "bin" / _WRAPPER]
    if not os.environ.get("PTXOPT_LIBRARY"):
        from importlib import metadata  # slow to import

        installed = metadata.files("ptxopt") or []
        places += [Path(file.locate()) for file in installed if file.name == _WRAPPER]
    for place in places:
        if place.is_file():
            return place
    raise FileNotFoundError(f"{_WRAPPER} was not installed with {library_path()}")


def _release_in(text: str) -> Release | None:
    found = re.search(r"Cuda compilation tools, release (\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else None


def _places() -> list[str]:
    if named := os.environ.get("PTXOPT_PTXAS"):
        return [named]
    # NVIDIA's wheels have nvidia/cu13/bin, and before that nvidia/cuda_nvcc/bin.
    folders = [str(at) for root in sys.path for at in sorted(Path(root).glob("nvidia/cu*/bin"))]
    homes = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    folders += [*os.get_exec_path(), *(f"{home}/bin" for home in homes if home)]
    return [f"{folder}/ptxas" for folder in folders if folder]


def assemblers() -> dict[Release, Path]:
    """The first ptxas of each release that is at hand."""
    found: dict[Release, Path] = {}
    for place in filter(None, map(shutil.which, _places())):
        try:
            release = _release_in(toolkit.version_of(Path(place).absolute()))
        except OSError:
            continue
        if release:
            found.setdefault(release, Path(place).absolute())
    return found


def assembler_for(ptx: str, at_hand: dict[Release, Path]) -> Path:
    """An older one cannot read the PTX, and the driver may not load what a later major writes."""
    producer = _release_in(ptx)
    if not producer:
        raise Error("the PTX does not say which release of CUDA made it")
    major, minor = producer
    suitable = [release for release in at_hand if release[0] == major and release >= producer]
    if not suitable:
        wheel = "nvidia-cuda-nvcc" + ("" if major > 12 else f"-cu{major}")
        raise Error(
            f"no ptxas of release {major}.{minor} or a later {major}.x was found. "
            f"Run `pip install '{wheel}~={major}.{minor}'`, or name one in PTXOPT_PTXAS"
        )
    return at_hand[min(suitable)]
