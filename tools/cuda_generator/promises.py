"""What a kernel may do that bears on a promise, and which promises it then keeps."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto


class Trait(Enum):
    ALIASED_BUFFER = auto()
    """Two parameters, or a parameter and a table from the host, lead to one buffer."""
    RANGE_PARAMETERS = auto()
    """`begin` and `end` are parameters. A compiler may reach the buffer through either."""
    WINDOW_POINTER = auto()
    """A shared, local or constant address is held in a variable, so at -O0 in memory."""
    WRAPPING_INDEX = auto()
    ADDRESS_PARAMETER = auto()
    """An integer parameter is an address."""
    SCALED_ADDRESS = auto()
    """An address goes through a product, a shift or a division."""
    DISTANCE = auto()
    """An address is that of one object, moved by its distance from another."""
    DISTANCE_FROM_FRAME = auto()
    """The same, where the first object is local."""


@dataclass(frozen=True)
class Promise:
    flag: str
    broken_by: Set[Trait] = frozenset()
    doubted_with: Set[Trait] = frozenset()
    """With any of these, the source keeps it and its PTX may not: ptxopt-check has the say."""
    is_doubted: bool = False

    def is_in_doubt(self, traits: Set[Trait]) -> bool:
        return self.is_doubted or bool(self.doubted_with & traits)


PROMISES = (
    Promise("--restrict", {Trait.ALIASED_BUFFER}, doubted_with={Trait.RANGE_PARAMETERS}),
    Promise("--assume=global-pointers", {Trait.WINDOW_POINTER}),
    # Compilers regroup sums, so a part of an index may wrap where the source's does not.
    Promise("--assume=no-index-wrap", {Trait.WRAPPING_INDEX}, is_doubted=True),
    Promise("--assume=frame-objects", {Trait.DISTANCE_FROM_FRAME}),
    Promise("--assume=one-definition"),
)


def kept(traits: Set[Trait]) -> list[Promise]:
    return [promise for promise in PROMISES if not promise.broken_by & traits]
