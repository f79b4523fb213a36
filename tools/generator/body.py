"""A function body under construction, and what its next statement may use."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

Item = TypeVar("Item")
Step = Callable[["Body"], object]

# A kind of register is named by its prefix.
TYPES = {"p": "pred", "h": "b16", "r": "b32", "rd": "b64", "f": "f32", "fd": "f64"}
BITS = {"h": 16, "r": 32, "rd": 64, "f": 32, "fd": 64}
ENDLESS = 1 << 30
SUM = "%sum"


@dataclass(frozen=True)
class Pointer:
    """An address from which `room` bytes may be accessed."""

    base: str
    """A register, or the name of a variable or parameter."""
    space: str
    """As instructions name it; empty for a generic address."""
    home: str
    """The space that it lies in; empty if that may vary."""
    room: int
    align: int
    writable: bool
    defined: bool = True
    """Whether all its bytes have been written."""
    offset: int = 0
    object_align: int = 1
    """Of the frame that it lies in: so many of its low bits do not depend on where that is."""

    def at(self, offset: int = 0) -> str:
        total = self.offset + offset
        return f"[{self.base}+{total}]" if total else f"[{self.base}]"

    def plus(self, offset: int) -> "Pointer":
        align = min(self.align, offset & -offset or self.align)
        return replace(self, offset=self.offset + offset, room=self.room - offset, align=align)

    def held_in(self, register: str) -> "Pointer":
        return replace(self, base=register, offset=0)

    @property
    def suffix(self) -> str:
        return f".{self.space}" if self.space else ""


@dataclass(frozen=True)
class Callee:
    name: str
    takes: Pointer
    """The least that it needs of its pointer argument."""
    struct_size: int
    struct_align: int
    result_is_defined: bool
    style: str
    """Where the pointer goes: in a `slot` of its own, in the `struct`, or in a `register`."""


@dataclass
class Program:
    """A kernel, with the variables and functions that belong to it alone."""

    name: str
    random: Random
    is_modern: bool
    """.version 8.3 and sm_90, rather than 7.0 and sm_80."""
    keeps_to_objects: bool
    is_of_buffers: bool
    """Its statements all come from `buffers.py`."""
    steps: list[Step] = field(default_factory=list)
    """What statements are drawn from: a few kinds a program, so that they meet often."""
    variables: list[Pointer] = field(default_factory=list)
    callees: list[Callee] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    functions_begun: int = 0
    index_kind: str = ""
    """The kind of register of most of its index arithmetic; empty if it has none."""
    index_sign: str = "s"
    scalars: dict[str, str] = field(default_factory=dict)
    """The scalars of `launches.py` that the kernel reads, and the registers that hold them."""
    arguments: list[str] = field(default_factory=list)
    """The lines of a launch file that give its buffers, and the parameters before the scalars."""


class Body:
    def __init__(self, program: Program, call_depth: int) -> None:
        self.program = program
        self.random = program.random
        self.call_depth = call_depth
        self.lines: list[str] = []
        self.declarations: list[str] = []
        self.counts: Counter[str] = Counter()
        self.values: dict[str, list[str]] = {kind: [] for kind in TYPES}
        """Registers that hold a defined value on every path to here."""
        self.fixed: set[str] = set()
        """Those of them that must not be written again, such as loop counters."""
        self.pointers: list[Pointer] = []
        self.sources: list[Pointer] = []
        """Parameters and tables, by name."""
        self.comparisons: list[tuple[str, str, str, str]] = []
        self.indices: list[tuple[str, str]] = []
        """Results of index arithmetic, each with its kind."""
        self.checks: list[tuple[str, str, str, str]] = []
        """Bounds checks so far: the kind, the sign, the index and the bound."""
        self.exits: list[str] = []
        """Labels further on that a branch may go to."""
        self.depth = 0
        self.results: Pointer | None = None
        self.sum_is_defined = True
        self.sum_store = ""
        """The statement that hands the sum over, before a return."""

    @property
    def is_kernel(self) -> bool:
        return self.call_depth == 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def below(self, limit: int) -> int:
        return int(self.random.random() * limit)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random.random() * len(items))]

    def recent(self, items: Sequence[Item]) -> Item:
        """Favours the last items, which makes chains."""
        return items[-1 - int(self.random.random() ** 3 * len(items))]

    def emit(self, statement: str) -> None:
        self.lines.append(f"\t{statement};")

    def fresh(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"%{kind}{self.counts[kind]}"

    def compute(self, kind: str, mnemonic: str, *sources: object) -> str:
        """The result is in a new register that later statements do not draw."""
        result = self.fresh(kind)
        self.emit(f"{mnemonic} {result}, {', '.join(map(str, sources))}")
        return result

    def value(self, kind: str) -> str:
        return self.recent(self.values[kind])

    def condition(self) -> str:
        return self.pick(("", "!")) + self.value("p")

    def guard(self, probability: float) -> str:
        return f"@{self.condition()} " if self.chance(probability) else ""

    def assign(self, kind: str, mnemonic: str, *sources: object) -> str:
        """Sometimes overwrites a register, perhaps under a guard, which makes phis."""
        old = self.value(kind)
        if self.chance(0.25) and old not in self.fixed:
            self.emit(f"{self.guard(0.3)}{mnemonic} {old}, {', '.join(map(str, sources))}")
            return old
        self.values[kind].append(self.compute(kind, mnemonic, *sources))
        return self.values[kind][-1]

    def label(self) -> str:
        return "$" + self.fresh("L")[1:]

    def place(self, label: str) -> None:
        self.lines.append(f"{label}:")

    @contextmanager
    def region(self) -> Iterator[None]:
        """Code that may not run: what it defines is forgotten after it."""
        values = {kind: list(registers) for kind, registers in self.values.items()}
        saved = (values, list(self.pointers), list(self.sources), list(self.comparisons))
        indices, checks = len(self.indices), len(self.checks)
        self.depth += 1
        yield
        self.depth -= 1
        del self.indices[indices:], self.checks[checks:]
        self.values, self.pointers, self.sources, self.comparisons = saved

    def statements(self, most: int) -> None:
        for _ in range(1 + self.below(most) if self.depth < 3 else 0):
            self.pick(self.program.steps)(self)

    def observe(self, kind: str, register: str, defined: bool = True) -> None:
        """Makes the function's result depend on a register."""
        if kind == "p":
            words = [self.compute("r", "selp.b32", 5, 9, register)]
        elif kind == "h":
            words = [self.compute("r", "cvt.u32.u16", register)]
        elif BITS[kind] == 64:
            words = [self.fresh("r"), self.fresh("r")]
            self.emit(f"mov.b64 {{{words[0]}, {words[1]}}}, {register}")
        else:
            words = [register if kind == "r" else self.compute("r", "mov.b32", register)]
        for word in words:
            if self.results and not defined:
                # One undefined bit in the sum would hide every other difference.
                self.results = self.results.plus(4)
                self.emit(f"st.global.u32 {self.results.at()}, {word}")
            else:
                self.sum_is_defined &= defined
                self.emit(f"mad.lo.u32 {SUM}, {SUM}, 31, {word}")

    def text(self, header: str) -> str:
        types = TYPES | self.pick(({}, {}, {"f": "b32", "fd": "b64"}))
        registers = [f".reg .{types[kind]} %{kind}<{self.counts[kind] + 1}>" for kind in TYPES]
        declarations = (f"\t{line};" for line in [*self.declarations, *registers])
        return "\n".join([header, "{", f"\t.reg .b32 {SUM};", *declarations, *self.lines, "}\n"])
