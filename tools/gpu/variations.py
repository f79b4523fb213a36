"""Small changes to a launch, which may fail a fast path's test and leave the work as it is."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, permutations

from tools.gpu.launches import Buffer, Launch, number, width


@dataclass(frozen=True)
class Variation:
    launch: Launch
    change: str
    shared: Buffer | None = None
    """The part of an input that is now an output too."""
    may_move_accesses: bool = False


def _misaligned(launch: Launch, buffer: Buffer, shift: int) -> Variation:
    count = shift // width(buffer.kind)
    padding = (f"{buffer.kind}[{count}]", "null" if buffer.kind == "ptr" else "0")
    moved = launch.redirected(buffer.name, buffer.name, shift)
    padded = moved.with_buffer(buffer.name, lambda line: (*line[:2], *padding, *line[2:]))
    return Variation(padded, f"{buffer.name} is misaligned by {shift}")


def _misalignments(launch: Launch) -> Iterator[Variation]:
    for buffer in launch.plain_buffers():
        shifts = (shift for shift in (1, 2, 4, 8) if shift >= width(buffer.kind))
        yield from (_misaligned(launch, buffer, shift) for shift in shifts)


def _in_place(launch: Launch, written: Collection[str]) -> Iterator[Variation]:
    """Of floats only, since an integer that is overwritten may be an index."""
    floats = [buffer for buffer in launch.plain_buffers() if "f" in buffer.kind]
    for read, out in permutations(floats, 2):
        is_pair = out.name in written and read.name not in written
        if is_pair and read.kind == out.kind and read.size >= out.size:
            merged = launch.redirected(out.name, read.name).with_buffer(out.name, lambda _: ())
            shared = Buffer(read.name, read.kind, out.size)
            yield Variation(merged, f"{out.name} is {read.name}", shared)


def _other_numbers(launch: Launch) -> Iterator[Variation]:
    """The last come first, as they tend to matter least to the work."""
    for value in reversed(list(launch.values())):
        if value.kind[0] not in "us" or launch.lines[value.line][0] == "buffer":
            continue
        old, span = number(value.word), 256 ** width(value.kind)
        least = -span // 2 if value.kind[0] == "s" else 0
        for new in (-old, old + 2**32, old - 1, old + 1):
            if new != old and least <= new < least + span:
                changed = launch.with_value(value, str(new))
                yield Variation(changed, f"{new} in place of {old}", may_move_accesses=True)


def variations(launch: Launch, written: Collection[str]) -> Iterator[Variation]:
    """`written` names the buffers that the launch stores to."""
    return chain(_misalignments(launch), _in_place(launch, written), _other_numbers(launch))
