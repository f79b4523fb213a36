"""Tables for the terminal that are Markdown too, so that they can be pasted into the docs."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is text, set left; the others are figures, set right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    for first, *others in lines:
        cells = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        print("|", " | ".join([first.ljust(widths[0]), *cells]), "|")
    print(flush=True)


def change(before: int, after: int) -> str:
    return f"{before:,}" if before == after else f"{before:,} > {after:,}"


def percent(before: int, after: int) -> str:
    return f"{100 * (after - before) / before:+.2f}%" if before and before != after else ""
