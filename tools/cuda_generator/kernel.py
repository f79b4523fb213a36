"""A kernel under construction: its text, its arguments, and what its next statement may use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from string import Template

from tools.cuda_generator.draft import Draft
from tools.cuda_generator.promises import Trait

ROOM = 4
"""The words of an object that a thread may use."""
SLICE = 6
"""The words of a buffer for each thread: more than ROOM, so that two pointers may overlap."""
LAUNCH_TYPES = {"int": "s32", "u32": "u32", "i64": "s64", "u64": "u64"}
LINKAGES = ("INLINE", "static NOINLINE", "static NOINLINE", "NOINLINE", "inline NOINLINE")
VARIABLE = re.compile(r"\b(?:(?:[alnprsvw]|slots?)\d+|t)\b")
"""The names of a kernel's parameters and variables, but for `sum`."""
ARRAY = re.compile(r"(l|s|slot)\d+")


@dataclass(frozen=True)
class Value:
    type: str
    text: str
    """An expression with no side effect."""


@dataclass(frozen=True)
class Pointer(Value):
    """An address, also as an integer, from which `room` initialized words may be accessed."""

    room: int
    spaces: frozenset[str]
    is_writable: bool


@dataclass(frozen=True)
class Argument:
    launch: str
    """As a launch file gives it."""
    host: str
    """As C++ on the host gives it."""


def pointer_type(is_writable: bool) -> str:
    return "u32 *" if is_writable else "const u32 *"


def declaration(type_: str, name: str) -> str:
    return f"{type_}{name}" if type_.endswith(("*", "&")) else f"{type_} {name}"


@dataclass
class Kernel(Draft):
    threads: int
    """Each has its own part of whatever is written, so none race."""
    spaces: Sequence[str]
    """Where the objects are whose addresses it takes."""
    traits: set[Trait] = field(default_factory=set)
    definitions: list[str] = field(default_factory=list)
    parameters: dict[str, Argument] = field(default_factory=dict)
    """By declaration."""
    buffers: int = 0
    """How many buffers of words it has. They are what is compared."""
    launch_lines: list[str] = field(default_factory=list)
    host_lines: list[str] = field(default_factory=list)
    prologue: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    objects: list[Pointer] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    """Those that were derived from objects, and are still in scope."""
    depth: int = 0
    length: int = 0
    """The lines that its steps have written, wherever they are now."""
    _numbers: dict[tuple[str, int], Value] = field(default_factory=dict)
    _helpers: dict[str, str] = field(default_factory=dict)

    @property
    def namespace(self) -> str:
        return f"k{self.seed}_"

    def say(self, *lines: str) -> None:
        self.lines += ["    " * self.depth + line for line in lines]
        self.length += len(lines)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        in_scope = len(self.pointers)
        self.say(f"{head} {{".lstrip())
        self.depth += 1
        yield
        self.depth -= 1
        self.say("}")
        del self.pointers[in_scope:]

    @contextmanager
    def helper(self) -> Iterator[None]:
        """Like a block, but moved to a template whose parameters are the variables that it uses.

        Arrays become pointers there, and structs are copied.
        """
        start = len(self.lines)
        with self.block(""):
            yield
        body = self.lines[start + 1 : -1]
        outer = VARIABLE.findall(" ".join([*self.parameters, *self.prologue, *self.lines[:start]]))
        used = [name for name in dict.fromkeys(VARIABLE.findall(" ".join(body))) if name in outer]
        if any(ARRAY.fullmatch(name) for name in used):
            if set(self.spaces) == {"global"}:
                return
            self.traits.add(Trait.WINDOW_POINTER)
        name, used = self.fresh("f"), ["sum", *used]
        types = ", ".join(f"class {each.upper()}" for each in used)
        formals = ", ".join(f"{each.upper()} {each}" for each in used)
        head = f"{self.pick(*LINKAGES[1:])} u32 {name}({formals}) {{"
        self.definitions += [f"template <{types}>", head, *body, "    return sum;", "}"]
        self.lines[start:] = [f"sum = {name}({', '.join(used)});"]

    def let(self, type_: str, text: str) -> str:
        name = self.fresh("p" if type_.endswith("*") else "v")
        self.say(f"{declaration(type_, name)} = {text};")
        return name

    def observe(self, text: str) -> None:
        self.say(f"sum = sum * 33 + {text};")

    def parameter(self, type_: str, prefix: str, argument: Argument) -> str:
        name = self.fresh(prefix)
        self.parameters[declaration(type_, name)] = argument
        return name

    def number(self, value: int, type_: str = "") -> Value:
        """A parameter: the generator knows its value and the compilers do not."""
        type_ = type_ or self.pick("int", "int", "u32", "i64", "u64")
        if (type_, value) not in self._numbers or self.chance(0.2):
            argument = Argument(f"{LAUNCH_TYPES[type_]} {value}", str(value))
            self._numbers[type_, value] = Value(type_, self.parameter(type_, "n", argument))
        return self._numbers[type_, value]

    def index(self, bound: int) -> Value:
        """A number from 0 to `bound` - 1."""
        value, way = self.random.randrange(bound), self.random.random()
        if way < 0.2:
            return Value("int", str(value))
        if way < 0.55 or bound == 1:
            return self.number(value)
        if way < 0.7 and value:
            base = self.number(value - 1)
            return Value(base.type, f"({base.text} + 1)")
        if bound == 3 and way < 0.8:
            return Value("u32", "(sum % 3)")
        mask = (1 << bound.bit_length() - 1) - 1
        return Value("u32", f"(sum >> {self.random.randrange(8)} & {mask})")

    def bit(self) -> Value:
        """0 or 1, and not a constant."""
        if self.chance(0.5):
            return self.number(self.pick(0, 1))
        return Value("u32", f"(sum >> {self.random.randrange(8)} & 1)")

    def takes_address_in(self, spaces: frozenset[str]) -> None:
        if spaces != {"global"}:
            self.traits.add(Trait.WINDOW_POINTER)

    def apply(self, type_: str, code: str, outlined: float = 0.3, /, **arguments: Value) -> str:
        """Names the result of `code`: lines of statements, then an expression, with `$arguments`.

        It is written in place or, by the chance `outlined`, as a helper that later uses share.
        """
        *statements, result = code.split("\n")
        formals = ", ".join(declaration(value.type, name) for name, value in arguments.items())
        key = f"{type_}({formals}){code}"
        if key not in self._helpers and self.chance(outlined):
            self._helpers[key] = self.fresh("f")
            head = f"{self.pick(*LINKAGES)} {declaration(type_, self._helpers[key])}({formals}) {{"
            body = [f"    {line}".replace("$", "") for line in (*statements, f"return {result};")]
            self.definitions += [head, *body, "}"]
        if key in self._helpers:
            actuals = ", ".join(value.text for value in arguments.values())
            return self.let(type_, f"{self._helpers[key]}({actuals})")
        texts = {name: value.text for name, value in arguments.items()}
        *statements, result = Template(code).substitute(texts).split("\n")
        if not statements:
            return self.let(type_, result)
        name = self.fresh("v")
        self.say(f"{declaration(type_, name)};", "{")
        self.say(*(f"    {line}" for line in (*statements, f"{name} = {result};")), "}")
        return name
