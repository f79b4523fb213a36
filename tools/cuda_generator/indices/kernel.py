"""A kernel of index arithmetic under construction, and the numbers that it may use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from tools.cuda_generator.draft import Draft
from tools.cuda_generator.kernel import Value
from tools.generator.launches import CONSTANTS, MEMBERS, PARAMETERS, SCALARS

WIDE = ("i64", "u64")


@dataclass
class IndexKernel(Draft):
    type: str
    """That of most of its arithmetic."""
    types: dict[str, str]
    """Of the parameters."""
    lines: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    """The scalars that it reads."""
    indices: list[Value] = field(default_factory=list)
    """Variables in scope, the newest last."""
    counters: set[Value] = field(default_factory=set)
    """Those of them that only their loop may write."""
    checks: list[tuple[Value, Value]] = field(default_factory=list)
    """Indices in scope that were compared with a bound."""
    depth: int = 0
    may_have_returned: bool = False

    def say(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    @contextmanager
    def block(self, head: str, tail: str = "") -> Iterator[None]:
        indices, checks = len(self.indices), len(self.checks)
        self.say(f"{head} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.say(f"}} {tail}".rstrip())
        del self.indices[indices:], self.checks[checks:]

    def let(self, type_: str, text: str) -> Value:
        self.indices.append(Value(type_, self.fresh("v")))
        self.say(f"{type_} {self.indices[-1].text} = {text};")
        return self.indices[-1]

    def some_type(self) -> str:
        return self.type if self.chance(0.8) else self.pick("int", "u32", *WIDE)

    def scalar(self, type_: str) -> Value:
        """The same for the whole launch. There are few, so that they meet."""
        width = 64 if type_ in WIDE and self.chance(0.7) else 32
        names = [name for name in self.used if SCALARS[name] == width]
        if not names or self.chance(0.7 - 0.15 * len(names)):
            names = [name for name in SCALARS if SCALARS[name] == width]
        name = self.pick(*names)
        self.used += [name] * (name not in self.used)
        if name in CONSTANTS:
            return cast(type_, Value("int", f"{self.name}_words[{list(CONSTANTS).index(name)}]"))
        if name in MEMBERS:
            return cast(type_, Value("int" if width == 32 else "i64", f"sizes.{name}"))
        return cast(type_, Value(self.types[name], name))

    def index(self, type_: str) -> Value:
        return cast(type_, self.indices[-1 - int(self.random.random() ** 2 * len(self.indices))])

    def observe(self, value: Value) -> None:
        high = f" + (u32)({value.text} >> 32) * 7" if value.type in WIDE else ""
        self.say(f"sum = sum * 33 + (u32){value.text}{high};")


def cast(type_: str, value: Value) -> Value:
    return value if value.type == type_ else Value(type_, f"({type_}){value.text}")


def new_kernel(seed: int) -> IndexKernel:
    random = Random(f"indices {seed}")
    types = {
        name: random.choice(("int", "int", "u32") if width == 32 else ("i64", "i64", "u64"))
        for name, width in PARAMETERS.items()
    }
    type_ = random.choice(("int", "int", "int", "u32", "i64", "i64", "u64"))
    return IndexKernel(seed, random, type_, types)
