"""A module's text by function: what each kernel calls, and how it changed."""

import difflib
import functools
import math
import re
from dataclasses import dataclass

NAME = rb"[\w$%]+"
HEADER = re.compile(
    rb"\.(entry|func)\s+(?:\.attribute\s*\(.*?\)\s*\)\s*)?(?:\([^)]*\)\s*)?(%b)" % NAME
)
CALL = re.compile(rb"call(?:\.uni)?\s+(?:\([^)]*\)\s*,\s*)?(%b)" % NAME)
KERNEL_HEADER = re.compile(
    rb"\.entry\s+(%b)((?://[^\n]*|/\*.*?\*/|(?!\.entry|\.func)[^{])*)" % NAME, re.DOTALL
)
COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
BLOCK_SIZE = re.compile(rb"\.(?:req|max)ntid\s+(\w+(?:\s*,\s*\w+)*)")


def _number(text: bytes) -> int:
    digits = text.strip().rstrip(b"U")
    return int(digits, 8 if re.fullmatch(rb"0\d+", digits) else 0)


def block_sizes(ptx: bytes) -> dict[str, int]:
    """The threads in a block of each kernel that has `.reqntid` or `.maxntid`."""
    return {
        name.decode(): math.prod(map(_number, sizes.split(b",")))
        for name, header in KERNEL_HEADER.findall(ptx)
        for sizes in BLOCK_SIZE.findall(COMMENT.sub(b" ", header))
    }


def kernel_names(ptx: bytes) -> set[str]:
    return {name.decode() for name in re.findall(rb"\.entry\s+(%b)" % NAME, ptx)}


@dataclass(frozen=True)
class Functions:
    ptx: bytes

    @functools.cached_property
    def texts(self) -> dict[str, bytes]:
        headers = list(HEADER.finditer(self.ptx))
        ends = [*(header.start() for header in headers[1:]), len(self.ptx)]
        texts: dict[str, bytes] = {}
        for header, end in zip(headers, ends, strict=False):
            # A prototype has no brace, and adds nothing.
            text = self.ptx[header.start() : self.ptx.rfind(b"}", header.start(), end) + 1]
            texts[header[2].decode()] = texts.get(header[2].decode(), b"") + text
        return texts

    @functools.cached_property
    def _callees(self) -> dict[str, list[str]]:
        return {
            name: [each.decode() for each in CALL.findall(text)]
            for name, text in self.texts.items()
        }

    def reached_from(self, kernel: str) -> list[str]:
        """The kernel, then all that it calls."""
        found, work = {kernel: None}, [kernel]
        while work:
            new = [name for name in self._callees.get(work.pop(), []) if name not in found]
            found.update(dict.fromkeys(new))
            work += new
        return list(found)


def diff_of(name: str, before: Functions, after: Functions) -> str:
    """Of one function. A clone, `f$generic`, is shown against its original."""
    old = before.texts.get(name) or before.texts.get(name.partition("$generic")[0], b"")
    new = after.texts.get(name, b"")
    if old == new:
        return ""
    a, b = (text.decode(errors="replace").splitlines() for text in (old, new))
    return "\n".join(difflib.unified_diff(a, b, name, name, lineterm="")) + "\n"
