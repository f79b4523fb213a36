"""One launch of a launch file, as words that can be changed. ptxopt-check says if it is valid."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

Line = tuple[str, ...]
TYPE = re.compile(r"(ptr|[usbf](?:8|16|32|64)|bf16)(?:\[(\w+)\])?")
CONTENTS_START = {"buffer": 2, "variable": 2, "arg": 1}


def number(word: str) -> int:
    return int(word, 16 if "0x" in word else 10)


def width(kind: str) -> int:
    return 8 if kind == "ptr" else int(kind.lstrip("usbf")) // 8


@dataclass(frozen=True)
class Value:
    """A word of a list, and where it stands."""

    line: int
    position: int
    kind: str
    word: str


@dataclass(frozen=True)
class Buffer:
    name: str
    kind: str
    size: int


@dataclass(frozen=True)
class Launch:
    kernel: str
    lines: tuple[Line, ...]

    def text(self, comment: str = "") -> str:
        head = ["version 1", *([f"# {comment}"] if comment else []), f"kernel {self.kernel}"]
        return "\n".join([*head, *map(" ".join, self.lines), ""])

    def plain_buffers(self) -> Iterator[Buffer]:
        """Those whose elements all have one type."""
        for line in self.lines:
            series = [found for found in map(TYPE.fullmatch, line[2:]) if found]
            if line[0] == "buffer" and len({found[1] for found in series}) == 1:
                count = sum(number(found[2] or "1") for found in series)
                yield Buffer(line[1], series[0][1], count * width(series[0][1]))

    def values(self) -> Iterator[Value]:
        for index, line in enumerate(self.lines):
            kind = ""
            for position in range(CONTENTS_START.get(line[0], len(line)), len(line)):
                if found := TYPE.fullmatch(line[position]):
                    kind = found[1]
                elif kind != "ptr" and line[position] in {"random", "ramp"}:
                    kind = ""
                elif kind:
                    yield Value(index, position, kind, line[position])

    def with_value(self, value: Value, word: str) -> "Launch":
        lines = [list(line) for line in self.lines]
        lines[value.line][value.position] = word
        return replace(self, lines=tuple(map(tuple, lines)))

    def redirected(self, name: str, to: str, shift: int = 0) -> "Launch":
        """With each pointer into one buffer led to another, and moved by so many bytes."""
        launch = self
        for value in self.values():
            target, _, offset = value.word.partition("+")
            if value.kind == "ptr" and target == name:
                launch = launch.with_value(value, f"{to}+{number(offset or '0') + shift}")
        return launch

    def with_buffer(self, name: str, edit: Callable[[Line], Line]) -> "Launch":
        """An edit that gives no words removes it."""
        lines = (edit(line) if line[:2] == ("buffer", name) else line for line in self.lines)
        return replace(self, lines=tuple(filter(None, lines)))


def launches_in(text: str) -> list[Launch]:
    common: list[Line] = []
    own: list[tuple[str, list[Line]]] = []
    for written in text.splitlines():
        line = tuple(written.partition("#")[0].split())
        if line[:1] == ("kernel",):
            own.append((" ".join(line[1:]), []))
        elif line and line[0] != "version":
            (own[-1][1] if own else common).append(line)
    return [Launch(kernel, (*common, *lines)) for kernel, lines in own]
