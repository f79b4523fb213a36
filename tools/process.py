"""Running other programs."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Command = Sequence[str | Path]
Item = TypeVar("Item")
Result = TypeVar("Result")

JOBS = int(os.environ.get("PTXOPT_JOBS") or len(os.sched_getaffinity(0)))


class DevError(Exception):
    """A failure that is explained by its message, with no traceback."""


def say(message: str) -> None:
    """Reports progress, apart from the results on standard output."""
    print(f"dev: {message}", file=sys.stderr, flush=True)


def attempt(
    command: Command, *, stdin: bytes = b"", cwd: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command that may fail, and keeps what it prints."""
    try:
        return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, check=False)
    except FileNotFoundError as error:
        raise DevError(f"{error.filename} is missing") from error


def output_of(command: Command, *, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    """The standard output of a command that must succeed."""
    done = attempt(command, stdin=stdin, cwd=cwd)
    if done.returncode != 0:
        printed = (done.stdout[-2000:] + done.stderr[-4000:]).decode(errors="replace")
        line = shlex.join(map(str, command))
        raise DevError(f"{line} ended with status {done.returncode}\n{printed}")
    return done.stdout


def succeeds(command: Command, *, cwd: Path, env: Mapping[str, str] | None = None) -> bool:
    """Runs a command on the terminal, with `env` added to the environment."""
    sys.stdout.flush()
    full_env = {**os.environ, **(env or {})}
    return subprocess.run(command, cwd=cwd, env=full_env, check=False).returncode == 0


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on $PTXOPT_JOBS threads; for work that waits on other programs."""
    with ThreadPoolExecutor(JOBS) as pool:
        yield from pool.map(work, items)
