"""What the sources of the corpus have in common."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tools import cache, install
from tools.paths import TESTS
from tools.process import output_of

DRIVERS = TESTS / "corpus"


class Source(Protocol):
    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        """The modules with wanted names, made in `folder` if need be."""


@dataclass(frozen=True)
class Unpacked:
    """A source whose modules all come out of one step."""

    fill: Callable[[Path], object]

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        found = cache.made_folder(folder, self.fill).glob("*.ptx")
        return sorted(path for path in found if wanted(path.stem))


def extract_fatbins(libraries: Iterable[Path], folder: Path) -> None:
    for library in libraries:
        with cache.scratch() as extracted:
            output_of([install.nvidia("cuobjdump"), "-xptx", "all", library], cwd=extracted)
            prefix = library.name.removeprefix("lib").partition(".")[0]
            for path in extracted.iterdir():
                number = re.findall(r"\.(\d+)\.sm_", path.name)[-1]
                path.rename(folder / f"{prefix}.{number}.ptx")
