"""Results kept under $PTXOPT_CACHE. Several processes may share it, so all writes are atomic."""

import fcntl
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ptxopt.report import store
from tools.paths import CACHE

STORE = store.Store(CACHE)
digest = store.digest
scratch = STORE.scratch
write = STORE.write
entry = STORE.entry
remembered = STORE.remembered


@contextmanager
def locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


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
