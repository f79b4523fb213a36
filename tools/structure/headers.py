"""Each header compiles alone and with the others, and describes one source file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tools import cache
from tools.process import attempt, in_parallel
from tools.structure.tree import Tree, stem

WARNINGS = ("-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror")
COMPILER = ("gcc", "-std=c17", *WARNINGS, "-D_GNU_SOURCE", "-I.", "-Iinclude")
# A line of GCC's -aux-info. The name is before the first parenthesis that opens parameters.
PROTOTYPE = re.compile(r"^/\* (?:\./)?(\S+):\d+:\w+ \*/ extern .*?(\w+) \((?!\*)", re.MULTILINE)
PUBLIC_HEADER, PUBLIC_FOLDER = "include/ptxopt.h", "lib/"


def _errors(tree: Tree, headers: Iterable[str], prototypes: Path) -> list[str]:
    source = "".join(f'#include "{name}"\n' for name in headers).encode()
    command = [*COMPILER, "-fsyntax-only", "-aux-info", str(prototypes), "-xc", "-"]
    done = attempt(command, stdin=source, cwd=tree.root)
    lines = done.stderr.decode(errors="replace").splitlines()
    return [line for line in lines if "error: " in line] or lines


def _strangers(tree: Tree, header: str, prototypes: str) -> Iterator[str]:
    """The functions that it declares for another source file, or for none."""
    by_definer: dict[str, list[str]] = {}
    for declarer, function in PROTOTYPE.findall(prototypes):
        definers = tree.definers.get(function, ["no file"])
        is_own = stem(header) in map(stem, definers)
        is_public = header == PUBLIC_HEADER and definers[0].startswith(PUBLIC_FOLDER)
        if declarer == header and not is_own and not is_public:
            by_definer.setdefault(definers[0], []).append(function)
    for definer, functions in by_definer.items():
        yield f"{header} declares what {definer} defines: {', '.join(functions)}"


def faults(tree: Tree) -> Iterator[str]:
    def alone(header: str) -> list[str]:
        with cache.scratch() as folder:
            # Twice, which needs a guard.
            if errors := _errors(tree, [header, header], folder / "prototypes"):
                return [f"{header} does not compile alone: {errors[0]}"]
            return list(_strangers(tree, header, (folder / "prototypes").read_text()))

    for found in in_parallel(alone, tree.headers):
        yield from found
    with cache.scratch() as folder:
        for error in _errors(tree, tree.headers, folder / "prototypes"):
            yield f"the headers do not compile together: {error}"
