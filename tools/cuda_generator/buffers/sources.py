"""The shapes of tools/generator/buffers.py as source, which compilers unroll and rotate."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from tools.cuda_generator.draft import Draft
from tools.cuda_generator.indices.sources import PRELUDE

SOURCES, TARGETS = ("a", "b"), ("x", "y")
SIZES = ("n", "m", "s", "t")


@dataclass
class BufferKernel(Draft):
    element: str
    index: str
    """The type of its indices."""
    lines: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=lambda: ["i"])
    """The thread's index, and the counters of the loops that are open."""
    depth: int = 1

    def say(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.say(f"{head} {{".lstrip())
        self.depth += 1
        yield
        self.depth -= 1
        self.say("}")

    def let(self, text: str) -> str:
        name = f"v{len(self.lines)}"
        self.say(f"{self.index} {name} = {text};")
        return name

    def source(self) -> str:
        return self.pick(*SOURCES) if self.chance(0.9) else self.pick(*TARGETS)

    def target(self) -> str:
        return self.pick("x", *TARGETS)

    def number(self) -> str:
        """A bound or a start, which may be loaded."""
        if self.chance(0.15):
            return self.let(f"starts[{self.pick('0', 'i', 'i + 1')}]")
        return self.pick("n", "n", "n", "m", "m", "n * m", "n - 1")

    def start(self) -> str:
        row = self.rows[-1]
        return self.pick("0", "i", row, f"{row} * n", f"{row} * s", f"i * m + {row}", self.number())

    def walk(self) -> str:
        """An index, with `{}` for the counter."""
        step = self.pick("+ {}", "+ {}", "- {}", "+ {} * s", "+ {} * t", "- {} * s", "+ 2 * {}")
        return f"{self.start()} {step.replace('{}', '(i64){}' if self.chance(0.2) else '{}')}"


@contextmanager
def _loop(k: BufferKernel, *heads: str) -> Iterator[str]:
    counter, bound = f"j{len(k.lines)}", k.number()
    rising = "@ = 0; @ < #; @++"
    heads = heads or (
        *(rising,) * 4,
        "@ = i; @ < #; @ += NTID(x) * NCTAID(x)",
        "@ = #; @ > 0; @--",
        f"@ = {k.number()}; @ <= #; @ += {k.pick(1, 2)}",
    )
    head = k.pick(*heads).replace("@", counter).replace("#", bound)
    if pragma := k.pick("", "ROLLED", "ROLLED", '_Pragma("unroll 2")'):
        k.say(pragma)
    with k.block(f"for ({k.index} {head})"):
        yield counter


def _total(k: BufferKernel) -> None:
    place, walk, other = f"{k.target()}[{k.start()}]", k.walk(), k.walk()
    if k.chance(0.3):
        k.say(f"{place} = 1;")
    with _loop(k) as j:
        term = f"{k.source()}[{walk.format(j)}]"
        term += f" * {k.source()}[{other.format(j)}]" * k.chance(0.3)
        k.say(f"{f'if ({term} != 2) ' * k.chance(0.1)}{place} = {place} * 3 + {term};")


def _repeated_load(k: BufferKernel) -> None:
    place, read = f"{k.source()}[{k.start()}]", k.walk()
    written = read if k.chance(0.5) else k.walk()
    with _loop(k) as j:
        k.say(f"{k.target()}[{written.format(j)}] = {k.source()}[{read.format(j)}] + {place} * 3;")


def _copy_in_turn(k: BufferKernel, read: str, written: str) -> None:
    source, target, step = k.source(), k.target(), k.pick("1", "-1", "s", "(int)NTID(x)", "32")
    for turn in range(k.pick(2, 3, 4, 4)):
        at = f"{turn} * {step}"
        k.say(f"{target}[{written} + {at}] = {source}[{read} + {at}] * 3 + {turn + 1};")


def _unrolled(k: BufferKernel) -> None:
    if k.chance(0.5):
        start = k.start()
        _copy_in_turn(k, start, start if k.chance(0.7) else k.start())
        return
    read, written = k.walk(), k.walk()
    with _loop(k) as j:
        _copy_in_turn(k, read.format(j), k.pick(read, written).format(j))


def _adjacent(k: BufferKernel) -> None:
    count, source, target = k.pick(2, 4, 4, 4, 8), k.source(), k.target()
    pitch, skipped = k.pick(count, count, count, count, count + 1, "s"), k.pick(0, 0, 0, 0, 0, 1)
    row = k.let(f"{k.rows[-1]} * {pitch} + {skipped}")
    lanes = [lane for lane in range(count) if k.chance(0.97)]
    if k.chance(0.2):
        k.random.shuffle(lanes)
    group, shift = k.pick(1, count, count), k.pick(0, 0, 0, 1)
    for first in range(0, len(lanes), group):
        with k.block(""):
            for lane in lanes[first : first + group]:
                k.say(f"{k.element} e{lane} = ({source} + {row})[{lane}];")
            for lane in lanes[first : first + group]:
                k.say(f"({target} + {row})[{(lane + shift) % count}] = e{lane} * 3 + {lane};")


def _byte_loop(k: BufferKernel) -> None:
    row = k.pick("0", "i * 16", "i * 64", "i * s")
    source, target = (f"((u8 *){each} + {row})" for each in (k.source(), k.target()))
    length = k.pick("#", "#", "16", "18", "64")
    with _loop(k, f"@ = 0; @ < {length}; @++") as j:
        k.say(f"{target}[{j}] = {k.pick(f'{source}[{j}]', f'{source}[{j}]', '165', 't')};")


def _bounded(k: BufferKernel) -> None:
    with k.block(f"if (i {k.pick('<', '<', '<=')} {k.pick('n', 'm')})"):
        k.pick(_total, _repeated_load, _unrolled, _unrolled, _adjacent)(k)


def _nest(k: BufferKernel) -> None:
    barrier = "__syncthreads();" * k.chance(0.7)
    with _loop(k, "@ = 0; @ < m; @++") as j:
        k.rows.append(j)
        k.pick(_total, _total, _repeated_load, _repeated_load, _adjacent)(k)
        k.say(barrier)
        k.rows.pop()


def _behind_scatter(k: BufferKernel) -> None:
    k.say(f"{k.target()}[starts[i]] = 5;")
    k.pick(_total, _total, _repeated_load, _nest)(k)


STEPS: tuple[Callable[[BufferKernel], None], ...] = (
    _total,
    _repeated_load,
    _unrolled,
    _adjacent,
    _byte_loop,
    _nest,
)
STEPS += (_bounded, _behind_scatter) * 2


def _text(k: BufferKernel, passing: str) -> str:
    """The pointers come as parameters, in a struct, or from constant memory."""
    pointers = [f"const {k.element} *{name}" for name in SOURCES]
    pointers += [f"{k.element} *{name}" for name in TARGETS]
    listed = [*pointers, "const int *starts", *(f"{k.index} {name}" for name in SIZES)]
    names = [each.split()[-1].lstrip("*") for each in listed]
    struct = f"struct k{k.seed}_Given {{ {'; '.join(listed)}; }};"
    given = f"k{k.seed}_Given k{k.seed}_given"
    members = [f"    auto {name} = k{k.seed}_given.{name};" for name in names]
    before, parameters, opening = {
        "parameters": ([], ", ".join(listed), []),
        "struct": ([struct], given, members),
        "constant": ([struct, f"__constant__ {given};"], "", members),
    }[passing]
    head = f"__global__ void {k.name}({parameters}) {{"
    return "\n".join(['extern "C" {', *before, head, *opening, *k.lines, "}", "}", ""])


@dataclass(frozen=True)
class Source:
    seed: int
    name: str
    text: str


def generate(seed: int) -> Source:
    random = Random(f"buffers {seed}")
    element = random.choice(("u32", "u32", "u32", "float", "float", "u64", "u16", "u8"))
    k = BufferKernel(seed, random, element, random.choice(("int",) * 5 + ("u32", "i64")))
    k.say(f"{k.index} i = {k.pick('TID(x)', *('CTAID(x) * NTID(x) + TID(x)',) * 3)};")
    for _ in range(k.pick(1, 1, 1, 2)):
        k.pick(*STEPS)(k)
    return Source(seed, k.name, _text(k, k.pick("parameters", "parameters", "struct", "constant")))


def device_source(batch: Sequence[Source]) -> str:
    return "\n".join([PRELUDE, *(each.text for each in batch)])
