"""Tables for the terminal that are Markdown too, so that the docs can hold them."""

from collections.abc import Iterable, Sequence

Table = tuple[Sequence[str], Iterable[Sequence[object]]]
"""A header and rows."""


def table_text(header: Sequence[str], rows: Iterable[Sequence[object]], words: int = 1) -> str:
    """The first `words` columns are text, set left; the others are figures, set right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, [("" if n < words else ":").rjust(size, "-") for n, size in enumerate(widths)])

    def padded(n: int, cell: str) -> str:
        return cell.ljust(widths[n]) if n < words else cell.rjust(widths[n])

    return "".join(f"| {' | '.join(map(padded, range(len(line)), line))} |\n" for line in lines)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(table_text(header, rows), flush=True)


def change(before: int, after: int, arrow: str = ">") -> str:
    return f"{before:,}" if before == after else f"{before:,} {arrow} {after:,}"


def percent(before: int, after: int) -> str:
    return f"{100 * (after - before) / before:+.2f}%" if before and before != after else ""
