"""The calls into C: include/ptxopt.h and python/bridge.h. ctypes releases the GIL for each."""

import ctypes
import functools
import json
import os
from collections.abc import Iterable
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ptxopt._errors import Error, OptionError
from ptxopt._results import Pass

Message = dict[str, Any]  # an object of --remarks=json

_OK = 0
_OUT_OF_MEMORY = 3


class _PassInfo(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("summary", c_char_p), ("by_default", c_int))


_OUT = POINTER(c_void_p)
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "ptxopt_options_create": (c_void_p,),
    "ptxopt_options_destroy": (None, c_void_p),
    "ptxopt_options_set": (c_int, c_void_p, c_char_p),
    "ptxopt_options_error": (c_char_p, c_void_p),
    "ptxopt_free": (None, c_void_p),
    "ptxopt_pass": (POINTER(_PassInfo), c_size_t),
    "ptxopt_status_text": (c_char_p, c_int),
    "ptxopt_version": (c_char_p,),
    "ptxopt_python_run": (c_int, c_void_p, c_char_p, c_size_t, _OUT, POINTER(c_size_t), _OUT),
    "ptxopt_python_demangle": (c_void_p, c_char_p),
}


def library_path() -> Path:
    """The shared library: the package's own, unless $PTXOPT_LIBRARY names that of a build."""
    if named := os.environ.get("PTXOPT_LIBRARY"):
        return Path(named)
    from importlib import metadata  # slow to import

    folder = metadata.distribution("ptxopt").locate_file(".ptxopt.mesonpy.libs")
    return Path(str(folder), "libptxopt-python.so")


@functools.cache
def _loaded() -> ctypes.CDLL:
    library = ctypes.CDLL(str(library_path()))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def version() -> str:
    return str(_loaded().ptxopt_version().decode())


def passes() -> tuple[Pass, ...]:
    """Every pass, in the pipeline's order."""
    found: list[Pass] = []
    while pointer := _loaded().ptxopt_pass(len(found)):
        info = pointer.contents
        found.append(Pass(info.name.decode(), info.summary.decode(), bool(info.by_default)))
    return tuple(found)


def demangle(name: str) -> str:
    """A C++ name made readable. Any other is returned as it is."""
    readable = _loaded().ptxopt_python_demangle(name.encode(errors="replace"))
    try:
        return ctypes.string_at(readable).decode(errors="replace") if readable else name
    finally:
        _loaded().ptxopt_free(readable)


def _set(options: int, flag: str) -> None:
    if not isinstance(flag, str):
        raise TypeError(f"each flag is one str, not {type(flag).__name__}")
    if "\0" in flag:
        raise OptionError(f"a flag holds a NUL: {flag!r}")
    status = _loaded().ptxopt_options_set(options, os.fsencode(flag))
    if status == _OUT_OF_MEMORY:
        raise MemoryError
    if status != _OK:
        raise OptionError(_loaded().ptxopt_options_error(options).decode(errors="replace"))


def check_flag(flag: str) -> None:
    """Raises `OptionError` if the library refuses it."""
    options = _loaded().ptxopt_options_create()
    if not options:
        raise MemoryError
    try:
        _set(options, flag)
    finally:
        _loaded().ptxopt_options_destroy(options)


def _refusal(status: int, records: list[tuple[Message, str]]) -> Error:
    for message, line_text in records:
        if message["kind"] == "error":
            at = message.get("at", {"line": 0, "column": 0})
            return Error(message["text"], at["line"], at["column"], line_text.rstrip("\r\n"))
    return Error(_loaded().ptxopt_status_text(status).decode())


def call(ptx: bytes, flags: Iterable[str]) -> tuple[bytes, list[Message]]:
    """The optimized PTX and the messages. Each call has its own options, so threads share none."""
    library = _loaded()
    output, size, lines = c_void_p(), c_size_t(), c_void_p()
    options = library.ptxopt_options_create()
    if not options:
        raise MemoryError
    try:
        for flag in flags:
            _set(options, flag)
        # A bytes object is followed by a NUL; counting it saves the library a copy.
        status = library.ptxopt_python_run(
            options, ptx, len(ptx) + 1, byref(output), byref(size), byref(lines)
        )
        if status == _OUT_OF_MEMORY:
            raise MemoryError
        records = [json.loads(line) for line in ctypes.string_at(lines).splitlines()]
        if status != _OK:
            raise _refusal(status, records)
        return ctypes.string_at(output, size.value), [message for message, _ in records]
    finally:
        library.ptxopt_free(lines)
        library.ptxopt_free(output)
        library.ptxopt_options_destroy(options)
