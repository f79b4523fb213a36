"""PTX in, PTX out."""

import warnings
from typing import AnyStr

from ptxopt import _library
from ptxopt._errors import PtxoptWarning
from ptxopt._library import Message
from ptxopt._results import Diagnostic, Location, Remark, Result, Statistic


def _location(message: Message, member: str) -> Location | None:
    return Location(**message[member]) if member in message else None


def _remark(message: Message) -> Remark:
    return Remark(
        applied=message["kind"] == "applied",
        text=message["text"],
        pass_name=message.get("pass"),
        function=message.get("function"),
        at=_location(message, "at"),
        cause=_location(message, "cause"),
    )


def _statistic(message: Message) -> Statistic:
    return Statistic(message["pass"], message["applied"], message["missed"])


def _diagnostic(message: Message) -> Diagnostic:
    return Diagnostic(message["text"], message.get("function"), _location(message, "at"))


def _call(ptx: AnyStr, flags: list[str]) -> tuple[AnyStr, list[Message]]:
    if isinstance(ptx, bytes):
        return _library.call(ptx, flags)
    if not isinstance(ptx, str):
        raise TypeError(f"the PTX is str or bytes, not {type(ptx).__name__}")
    # A file that was read with errors="surrogateescape" has lone surrogates in its comments.
    output, messages = _library.call(ptx.encode(errors="surrogatepass"), flags)
    return output.decode(errors="surrogatepass"), messages


def run(ptx: AnyStr, *flags: str, remarks: bool = False) -> Result[AnyStr]:
    """The optimized PTX, with all that the optimizer has to say. Raises `Error`."""
    output, messages = _call(ptx, [*flags, "--stats", *(["--remarks"] if remarks else [])])

    def of_kind(*kinds: str) -> list[Message]:
        return [message for message in messages if message["kind"] in kinds]

    return Result(
        ptx=output,
        remarks=tuple(map(_remark, of_kind("applied", "missed"))),
        statistics=tuple(map(_statistic, of_kind("statistic"))),
        warnings=tuple(map(_diagnostic, of_kind("warning"))),
        listings=tuple(message["text"] for message in of_kind("dump")),
    )


def optimize(ptx: AnyStr, *flags: str) -> AnyStr:
    """The optimized PTX: str for str, and bytes for bytes. Raises `Error`."""
    result = run(ptx, *flags)
    for warning in result.warnings:
        warnings.warn(str(warning), PtxoptWarning, stacklevel=2)
    return result.ptx
