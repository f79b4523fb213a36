"""No source files call each other in a circle, by the symbols of their objects."""

from collections.abc import Iterator

from tools.structure.circles import Graph, circles
from tools.structure.tree import Tree


def faults(tree: Tree) -> Iterator[str]:
    graph: Graph = {}
    for user, symbols in tree.uses.items():
        taken: dict[str, list[str]] = {}
        for symbol in symbols:
            for definer in tree.definers.get(symbol, []):
                taken.setdefault(definer, []).append(symbol)
        graph[user] = {
            definer: f"{user} uses {definer}: {', '.join(names)}"
            for definer, names in taken.items()
        }
    return circles(graph, "source files call each other")
