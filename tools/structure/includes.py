"""Includes run one way, between folders and between headers."""

import posixpath
import re
from collections.abc import Iterator

from tools.structure.circles import Graph, circles
from tools.structure.tree import Tree

INCLUDE = re.compile(r'^\s*(?:#\s*include\s*|!include\s+)["<]([^">]+)[">]', re.MULTILINE)

# What each folder may include, besides itself. check must not reach opt, even through lib: it
# could not catch a mistake that it shares.
MAY_INCLUDE = {
    "include": set(),
    "ir": {"include"},
    "lexer": {"include", "ir"},
    "parser": {"include", "ir", "lexer"},
    "emit": {"include", "ir"},
    "opt": {"include", "ir"},
    "check": {"include", "ir", "lexer", "parser", "emit"},
    "lib": {"include", "ir", "lexer", "parser", "emit", "opt"},
    "programs": {"include", "ir", "lexer", "parser", "emit", "opt", "check", "lib"},
    "python": {"include", "programs"},
}


def _includes(tree: Tree) -> Iterator[tuple[str, str]]:
    for name in tree.files:
        for written in INCLUDE.findall((tree.root / name).read_text()):
            places = (posixpath.dirname(name), "", "include")
            paths = (posixpath.normpath(posixpath.join(place, written)) for place in places)
            if found := next((path for path in paths if (tree.root / path).is_file()), None):
                yield name, found


def _siblings(name: str, included: str) -> tuple[str, str] | None:
    """The two folders where the paths part. A folder and its own subfolders may use each other."""
    ours, theirs = name.split("/")[:-1], included.split("/")[:-1]
    for depth, (one, other) in enumerate(zip(ours, theirs, strict=False), 1):
        if one != other:
            return "/".join(ours[:depth]), "/".join(theirs[:depth])
    return None


def faults(tree: Tree) -> Iterator[str]:
    headers: Graph = {}
    folders: Graph = {}
    for name, included in _includes(tree):
        why = f"{name} includes {included}"
        headers.setdefault(name, {})[included] = why
        top, other = name.split("/")[0], included.split("/")[0]
        if top != other and other not in MAY_INCLUDE.get(top, ()):
            yield f"{why}, but {top}/ may not include {other}/"
        elif pair := _siblings(name, included):
            folders.setdefault(pair[0], {}).setdefault(pair[1], why)
    yield from circles(folders, "folders include each other")
    yield from circles(headers, "headers include each other")
