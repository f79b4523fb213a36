"""The innermost loops of a routine of SASS.

A jump backwards is not enough to go by: ptxas puts rare paths at the end, and jumps back from them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

LABEL_USE = re.compile(r"\.L_\w+")


@dataclass
class Block:
    labels: list[str] = field(default_factory=list)
    """That it may jump to."""
    falls_through: bool = True
    is_indirect: bool = False


def end_block(block: Block, guarded: bool, opcode: str, operands: str) -> bool:
    """Notes where the block's latest instruction leads, and returns whether it is the last."""
    base = opcode.partition(".")[0]
    # ptxas jumps out of a very long loop with a CALL.
    labels = LABEL_USE.findall(operands) if base in ("BRA", "BRX", "CALL") else []
    if not labels and base not in ("BRX", "EXIT", "RET"):
        return False
    block.labels = labels
    block.is_indirect = base == "BRX"
    block.falls_through = (
        guarded
        or (base == "CALL" and ".ABS" in opcode)
        or (base == "BRA" and (operands.count(",") > 0 or ".DIV" in opcode or ".CONV" in opcode))
    )
    return True


def _successors(blocks: list[Block], places: dict[str, int]) -> list[list[int]]:
    successors = [
        [places[label] for label in block.labels if label in places]
        + [number + 1] * (block.falls_through and number + 1 < len(blocks))
        for number, block in enumerate(blocks)
    ]
    # A table's targets are not listed. They are what nothing else leads to.
    reached = {number for each in successors for number in each}
    table = None
    for number, block in enumerate(blocks):
        if table is not None and number not in reached:
            successors[table].append(number)
        table = number if block.is_indirect else table
    return successors


def _back_edges(successors: list[list[int]]) -> Iterator[tuple[int, int]]:
    is_open = {0: True}
    stack = [(0, iter(successors[0]))]
    while stack:
        number, rest = stack[-1]
        following = next(rest, None)
        if following is None:
            is_open[stack.pop()[0]] = False
        elif following not in is_open:
            is_open[following] = True
            stack.append((following, iter(successors[following])))
        elif is_open[following]:
            yield number, following


def innermost(blocks: list[Block], places: dict[str, int]) -> list[set[int]]:
    """The numbers of each loop's blocks. `places` gives each label's block."""
    successors = _successors(blocks, places)
    predecessors: list[list[int]] = [[] for _ in blocks]
    for number, each in enumerate(successors):
        for following in each:
            predecessors[following].append(number)
    latches: dict[int, list[int]] = {}
    for latch, header in _back_edges(successors):
        latches.setdefault(header, []).append(latch)

    def body_if_innermost(header: int, latch: int) -> set[int]:
        body, work = {header}, [latch]
        while work:
            number = work.pop()
            if number not in body:
                if number in latches:
                    return set()
                body.add(number)
                work += predecessors[number]
        return body

    def loop_at(header: int) -> set[int]:
        """ptxas rotates an outer loop until it jumps to the inner one's header."""
        bodies = [body_if_innermost(header, latch) for latch in latches[header]]
        inner = [body for body in bodies if not any(other and other < body for other in bodies)]
        return set().union(*inner)

    return list(filter(None, map(loop_at, latches)))
