"""The places in a page that hold a table: the lines between two markers."""

import re
from pathlib import Path

from tools.process import DevError

OPENING = re.compile(r"^<!-- \./dev results --only (\S+) -->\n", re.MULTILINE)
CLOSING = "<!-- end -->\n"


def places(page: Path) -> dict[str, slice]:
    """By name, where each table's text is."""
    text = page.read_text()
    found = {}
    for opening in OPENING.finditer(text):
        name, end = opening[1], text.find(CLOSING, opening.end())
        if end < 0 or OPENING.search(text, opening.end(), end):
            raise DevError(f"{page}: the table '{name}' has no {CLOSING.strip()}")
        if name in found:
            raise DevError(f"{page}: the table '{name}' stands twice")
        found[name] = slice(opening.end(), end)
    return found


def write(page: Path, name: str, table: str) -> None:
    text, place = page.read_text(), places(page)[name]
    # Without the empty lines, some renderers take the markers for part of the table.
    page.write_text(f"{text[: place.start]}\n{table}\n{text[place.stop :]}")
