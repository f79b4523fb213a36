"""What the kernels of every family have while they are written: a seed, its choices, and names."""

from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class Draft:
    seed: int
    random: Random
    _names: int = field(default=0, init=False)

    @property
    def name(self) -> str:
        return f"k{self.seed}_main"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *items: Item) -> Item:
        return self.random.choice(items)

    def fresh(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"
