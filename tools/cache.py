"""Results kept under $PTXOPT_CACHE. Several processes may share it, so all writes are atomic."""

import fcntl
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from tools.paths import CACHE

Json = TypeVar("Json")


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        total.update(len(data).to_bytes(8, "little"))
        total.update(data)
    return total.hexdigest()


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder from which files can be renamed into the cache."""
    parent = CACHE / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


@contextmanager
def locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch() as folder:
        (folder / "new").write_bytes(data)
        (folder / "new").replace(path)


def entry(kind: str, key: str) -> Path:
    return CACHE / "results" / kind / key[:2] / key


def remembered(kind: str, key: str, compute: Callable[[], Json]) -> Json:
    """The value of `compute`, which JSON must be able to hold, computed once for each key."""
    path = entry(kind, key)
    if not path.exists():
        write(path, json.dumps(compute()).encode())
    return cast(Json, json.loads(path.read_bytes()))


def made_file(path: Path, key: str, make: Callable[[], bytes]) -> Path:
    """A file with a readable name, made again whenever its key changes."""
    stamp = path.parent / ".stamps" / path.name
    if not (path.exists() and stamp.exists() and stamp.read_text() == key):
        write(path, make())
        write(stamp, key.encode())
    return path


def made_folder(path: Path, fill: Callable[[Path], object]) -> Path:
    """A folder that is filled once, and exists only when it is complete."""
    if not path.exists():
        with locked(f"{path.parent.name}-{path.name}"), scratch() as parent:
            if not path.exists():
                folder = parent / "new"
                folder.mkdir()
                fill(folder)
                path.parent.mkdir(parents=True, exist_ok=True)
                folder.rename(path)
    return path


def remade_folder(path: Path, key: str, fill: Callable[[Path], object]) -> Path:
    """Like `made_folder`, but filled afresh whenever its key changes."""
    stamp = path.parent / ".stamps" / path.name
    with locked(f"stamp-{path.parent.name}-{path.name}"):
        if path.exists() and not (stamp.exists() and stamp.read_text() == key):
            shutil.rmtree(path)
        write(stamp, key.encode())
        return made_folder(path, fill)
