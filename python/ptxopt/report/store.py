"""Results kept by the hash of what made them. Processes may share it, so all writes are atomic."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

Json = TypeVar("Json")


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8, "little"))
        total.update(data)
    return total.hexdigest()


@dataclass(frozen=True)
class Store:
    folder: Path
    workplace: Path | None = None
    """Holds the temporary folders, so that its owner can remove those of a killed process."""

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder from which files can be renamed into the store."""
        parent = self.workplace or self.folder / "scratch"
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def write(self, path: Path, data: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with self.scratch() as folder:
            (folder / "new").write_bytes(data)
            (folder / "new").replace(path)

    def entry(self, kind: str, key: str) -> Path:
        return self.folder / "results" / kind / key[:2] / key

    def remembered(self, kind: str, key: str, compute: Callable[[], Json]) -> Json:
        """The value of `compute`, which JSON must be able to hold, computed once for each key."""
        path = self.entry(kind, key)
        # A crash of the machine can leave an entry empty or cut short.
        with suppress(FileNotFoundError, ValueError):
            return cast(Json, json.loads(path.read_bytes()))
        data = json.dumps(compute()).encode()
        self.write(path, data)
        return cast(Json, json.loads(data))
