"""Running build/ptxopt."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.process import DevError, attempt, output_of

EMPTY_KERNEL = b".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n"
NEEDING_NO_RESTRICT = (("-O2",), ("-O3",), ("-O3", "--assume=same-or-disjoint"))
"""The settings that a whole project can use, each gaining more than the one before."""


class RefusedError(DevError):
    """ptxopt did not end with status 0."""


def promises(flags: Iterable[str]) -> list[str]:
    """Those of ptxopt's flags that ptxopt-check must be given too."""
    return [flag for flag in flags if flag.startswith(("--restrict", "--assume"))]


def versioned_kernels(ptx: bytes) -> set[str]:
    """The names of those that have a fast path and a fallback."""
    _, *parts = re.split(rb"\.entry\s+(\w+)", ptx)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {name.decode() for name, text in pairs if b"$ptxopt_fallback:" in text}


def checked_flags(arguments: list[str]) -> list[str]:
    """Arguments that ./dev does not know are for ptxopt, and must be flags."""
    for argument in arguments:
        if not argument.startswith("-"):
            raise DevError(f"'{argument}' is out of place: name all modules together, flags apart")
    return arguments


@dataclass(frozen=True)
class Optimizer:
    build: Path

    def run(self, ptx: bytes, *flags: str) -> tuple[bytes, str]:
        """The output, and what was printed on standard error."""
        done = attempt([self.build / "ptxopt", *flags], stdin=ptx)
        printed = done.stderr.decode(errors="replace")
        if done.returncode != 0:
            command = " ".join(["ptxopt", *flags])
            raise RefusedError(f"{command} ended with status {done.returncode}: {printed[-3000:]}")
        return done.stdout, printed

    def __call__(self, ptx: bytes, *flags: str) -> bytes:
        return self.run(ptx, *flags)[0]

    def with_messages(self, ptx: bytes, *flags: str) -> tuple[bytes, list[dict[str, Any]]]:
        output, printed = self.run(ptx, "--remarks=json", *flags)
        return output, json.loads(printed)

    def passes(self, *flags: str) -> dict[str, bool]:
        """Every pass, in pipeline order, and whether it runs with these flags."""
        listing = output_of([self.build / "ptxopt", "--list-passes"]).decode()
        _, messages = self.with_messages(EMPTY_KERNEL, "--stats", *flags)
        ran = {message.get("pass") for message in messages}
        return {line.split()[0]: line.split()[0] in ran for line in listing.splitlines()}

    def every_pass(self) -> str:
        """The flag that names them all. A fast path is then kept even if it does not pay."""
        return f"--passes={','.join(self.passes())}"

    def has_levels(self) -> bool:
        """Release 0.1.0 has no -O3."""
        return b"-O3" in output_of([self.build / "ptxopt", "--help"])
