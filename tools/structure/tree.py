"""The C files of the product, and the objects that a build made of them."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tools.process import output_of

SOURCE_SUFFIXES = (".c", ".re", ".y")
NOT_THE_PRODUCT = ("examples", "tests", "tools")


def stem(name: str) -> str:
    return str(PurePosixPath(name).with_suffix(""))


@dataclass(frozen=True)
class Tree:
    root: Path
    files: list[str]
    objects: Mapping[str, Path]
    """By source file. That of a generated source counts as its grammar's or its scanner's."""

    @classmethod
    def read(cls, root: Path, names: Iterable[str], build: Path) -> "Tree":
        files = sorted(
            name
            for name in names
            if name.endswith((".h", *SOURCE_SUFFIXES)) and name.split("/")[0] not in NOT_THE_PRODUCT
        )
        sources = {
            (root / name if name.endswith(".c") else build / f"{stem(name)}.c").resolve(): name
            for name in files
            if name.endswith(SOURCE_SUFFIXES)
        }
        objects = {}
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if name := sources.get((build / entry["file"]).resolve()):
                objects[name] = build / entry["output"]
        return cls(root, files, objects)

    @property
    def headers(self) -> list[str]:
        return [name for name in self.files if name.endswith(".h")]

    def _symbols(self, option: str) -> dict[str, list[str]]:
        command = ["nm", "--extern-only", "--format=just-symbols", option]
        return {
            name: output_of([*command, path]).decode().split()
            for name, path in sorted(self.objects.items())
        }

    @functools.cached_property
    def definers(self) -> dict[str, list[str]]:
        """By symbol, the source files that define it."""
        found: dict[str, list[str]] = {}
        for name, symbols in self._symbols("--defined-only").items():
            for symbol in symbols:
                found.setdefault(symbol, []).append(name)
        return found

    @functools.cached_property
    def uses(self) -> dict[str, list[str]]:
        """By source file, the symbols that it takes from others."""
        return self._symbols("--undefined-only")
