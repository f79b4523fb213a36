"""libptxopt from Python, with nothing but ctypes. Copy it, and call `optimize`.

As a program: python3 ptxopt_ctypes.py [ptxopt's options] < in.ptx > out.ptx
"""

import ctypes
import sys
from collections.abc import Callable, Iterable
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

ERROR = 0  # of ptxopt_message_kind


class PtxoptError(Exception):
    """An option or the input was refused."""


class Location(ctypes.Structure):
    _fields_ = (
        ("line", c_uint),
        ("column", c_uint),
        ("source_file", c_char_p),
        ("source_line", c_uint),
        ("source_column", c_uint),
    )


class Message(ctypes.Structure):
    """The leading fields of ptxopt_message."""

    _fields_ = (
        ("kind", c_int),
        ("text", c_char_p),
        ("pass_name", c_char_p),
        ("function", c_char_p),
        ("at", Location),
    )


Listener = ctypes.CFUNCTYPE(None, POINTER(Message), c_void_p)

lib = ctypes.CDLL("libptxopt.so.0")
lib.ptxopt_options_create.restype = c_void_p
lib.ptxopt_options_destroy.argtypes = (c_void_p,)
lib.ptxopt_options_set.argtypes = (c_void_p, c_char_p)
lib.ptxopt_options_error.argtypes = (c_void_p,)
lib.ptxopt_options_error.restype = c_char_p
lib.ptxopt_options_set_listener.argtypes = (c_void_p, Listener, c_void_p)
lib.ptxopt_optimize.argtypes = (c_void_p, c_char_p, c_size_t, POINTER(c_void_p), POINTER(c_size_t))
lib.ptxopt_free.argtypes = (c_void_p,)
lib.ptxopt_status_text.restype = c_char_p


def optimize(
    ptx: bytes, flags: Iterable[str] = (), on_message: Callable[[str], object] | None = None
) -> bytes:
    """The optimized PTX. Warnings and remarks go to `on_message`; an error is raised."""
    errors: list[str] = []

    def listen(pointer: Any, _context: object) -> None:
        message = pointer.contents
        place = f"line {message.at.line}: " if message.at.line else ""
        text = place + (message.text or b"").decode(errors="replace")
        if message.kind == ERROR:
            errors.append(text)
        elif on_message:
            on_message(text)

    options = lib.ptxopt_options_create()
    if not options:
        raise MemoryError
    output, size = c_void_p(), c_size_t()
    listener = Listener(listen)  # must stay referenced while the library may call it
    try:
        lib.ptxopt_options_set_listener(options, listener, None)
        for flag in flags:
            if lib.ptxopt_options_set(options, flag.encode()) != 0:
                raise PtxoptError(lib.ptxopt_options_error(options).decode(errors="replace"))
        # A bytes object is followed by a NUL; counting it saves the library a copy.
        status = lib.ptxopt_optimize(options, ptx, len(ptx) + 1, byref(output), byref(size))
        if status != 0:
            raise PtxoptError("\n".join(errors) or lib.ptxopt_status_text(status).decode())
        return ctypes.string_at(output, size.value)
    finally:
        lib.ptxopt_free(output)
        lib.ptxopt_options_destroy(options)


if __name__ == "__main__":
    try:
        source = sys.stdin.buffer.read()
        optimized = optimize(source, sys.argv[1:], lambda text: print(text, file=sys.stderr))
    except PtxoptError as error:
        sys.exit(f"error: {error}")
    sys.stdout.buffer.write(optimized)
