"""Circles in a graph whose edges say why they are there."""

from collections.abc import Iterator

Graph = dict[str, dict[str, str]]


def _reached(graph: Graph, start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        new = graph.get(waiting.pop(), {}).keys() - found
        found |= new
        waiting += new
    return found


def circles(graph: Graph, what: str) -> Iterator[str]:
    """One message for each group of nodes that all reach each other, with the edges inside it."""
    reached = {node: _reached(graph, node) for node in graph}
    groups = {
        tuple(sorted(other for other in reached[node] if node in reached.get(other, ())))
        for node in graph
    }
    for group in sorted(groups - {()}):
        edges = (why for node in group for to, why in sorted(graph[node].items()) if to in group)
        yield "\n    ".join([f"{what} in a circle: {', '.join(group)}", *edges])
