"""Takes a JIT's PTX through ptxopt-ptxas.

So the guard is the wrappers' own, and a crash of the optimizer is not one of the user's program.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ptxopt import _library
from ptxopt._errors import Error, PtxoptWarning
from ptxopt._jits import gains, programs
from ptxopt._jits.gains import Figures, Gain
from ptxopt._jits.request import Names, Request

Loadable = TypeVar("Loadable")


class Unsuitable(Exception):
    """A kernel that is left alone by design. The summary says why, and nothing warns."""


@dataclass(frozen=True)
class Source:
    ptx: str
    options: Sequence[str]  # that the JIT gives to ptxas, the architecture among them
    names_of: Callable[[str], Sequence[str]]  # a kernel's in Python, the one to show first
    ptxas: Path | None = None  # the JIT's own, if it has one

    def names(self) -> Names:
        entries = re.findall(r"^[ \t]*(?:\.\w+\s+)?\.entry\s+([\w$%]+)", self.ptx, re.MULTILINE)
        return {entry: self.names_of(entry) for entry in entries}


@dataclass(frozen=True)
class Product:
    ptx: str
    cubin: bytes


def _note(outcome: dict[str, Any], entry: str, is_changed: bool) -> str:
    name = f"'{_library.demangle(entry)}'"
    notes = [note.replace(name, "it") for note in outcome["notes"].splitlines() if name in note]
    if whole := outcome["after"][entry]["with_fallback"]:
        notes.insert(0, f"behind a test; {whole} instructions with the fallback")
    return "; ".join(notes) or ("" if is_changed else "unchanged")


class Optimizer:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._wrapper = programs.wrapper()
        self._assemblers = programs.assemblers()
        self._warned: set[str] = set()
        # With the assemblers in it, what was cached for the lack of one is not served later.
        facts = repr((_library.version(), request.flags, sorted(self._assemblers)))
        self.key = hashlib.sha256(facts.encode() + self._wrapper.read_bytes()).hexdigest()[:32]
        for flag in request.naming_flags():
            gains.is_matched.setdefault(flag, False)

    def attempt(
        self,
        jit: str,
        what: str,
        source: Callable[[], Source],
        load: Callable[[Product], Loadable],
    ) -> Loadable | None:
        """What `load` makes of the optimized module, or None if the JIT is to use its own."""
        try:
            product, found = self._run(jit, source())
            loadable = load(product) if product else None
        except Unsuitable as reason:
            self._record([Gain(jit, what, self._request.flags, note=f"left alone: {reason}")])
            return None
        except Exception as error:
            cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            if self._request.is_strict:
                raise Error(f"cannot optimize '{what}' for {jit}: {cause}") from error
            note = f"failed: {cause.splitlines()[0]}"
            self._record([Gain(jit, what, self._request.flags, note=note)])
            self._warn(f"{jit} keeps its own code: {cause}")
            return None
        self._record(found)
        return loadable

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            warnings.warn(text, PtxoptWarning, stacklevel=2)

    def _record(self, found: list[Gain]) -> None:
        gains.recorded.extend(found)
        if found and "--report" in self._request.flags:
            print(gains.tables(found), file=sys.stderr)

    def _pass_on(self, messages: str) -> None:
        is_wanted = {"--remarks", "--stats", "--print-ssa"} & {*self._request.flags}
        for line in messages.splitlines():
            _, is_warning, text = line.partition("warning: ")
            # A glob is meant for one module of many.
            if is_warning and not re.search(r" matches no (kernel|function)$", text):
                self._warn(text)
            elif not is_warning and is_wanted:
                print(line, file=sys.stderr)

    def _run_wrapper(self, source: Source, names: Names, folder: Path) -> None:
        flags = [*self._request.flags_for(names), "--strict", "--report"]
        ptxas = source.ptxas or programs.assembler_for(source.ptx, self._assemblers)
        variables = {
            "PTXOPT_FLAGS": shlex.join(flags),
            "PTXOPT_PTXAS": str(ptxas),
            "PTXOPT_INTERNAL_HAND_OVER": str(folder),
        }
        done = subprocess.run(
            [self._wrapper, *source.options, folder / "kernel.ptx", "-o", folder / "kernel.cubin"],
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if done.returncode != 0:
            said = done.stderr.decode(errors="replace").replace(f"{folder}/", "").splitlines()
            complaints = [line for line in said if not re.match(r" |\S+ info ", line)]
            raise Error("\n".join(complaints) or f"ptxopt-ptxas ended with {done.returncode}")

    def _run(self, jit: str, source: Source) -> tuple[Product | None, list[Gain]]:
        names = source.names()
        if not names:
            return None, []
        given = self._request.annotated(source.ptx.rstrip("\0"), names).encode()
        with tempfile.TemporaryDirectory(prefix="ptxopt-") as scratch:
            folder = Path(scratch)
            (folder / "kernel.ptx").write_bytes(given)
            self._run_wrapper(source, names, folder)
            chosen = (folder / "chosen.ptx").read_bytes()
            product = Product(chosen.decode(), (folder / "kernel.cubin").read_bytes())
            outcome = json.loads((folder / "outcome.json").read_bytes())
        self._pass_on(outcome["messages"].replace(f"{folder}/", ""))
        for flag in self._request.matched_flags(names, outcome["messages"]):
            gains.is_matched[flag] = True
        found = [
            Gain(
                jit,
                known[0],
                self._request.flags,
                Figures(**outcome["before"][entry]),
                Figures(**outcome["after"][entry]),
                _note(outcome, entry, chosen != given),
            )
            for entry, known in names.items()
        ]
        return product if chosen != given else None, found
