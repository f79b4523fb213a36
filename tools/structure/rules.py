"""All the rules at once."""

from tools.structure import calls, headers, includes
from tools.structure.tree import Tree


def faults(tree: Tree) -> list[str]:
    return [*headers.faults(tree), *calls.faults(tree), *includes.faults(tree)]
