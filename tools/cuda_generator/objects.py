"""The memory that a kernel works on: buffers, variables, and shared and local arrays."""

from collections.abc import Callable
from dataclasses import dataclass

from tools.cuda_generator.kernel import ROOM, SLICE, Argument, Kernel, Pointer, pointer_type
from tools.cuda_generator.promises import Trait

MOST_OBJECTS = 4


@dataclass(frozen=True)
class Place:
    """A word of a buffer."""

    buffer: int
    word: int = 0

    @property
    def launch(self) -> str:
        return f"b{self.buffer}+{4 * self.word}"

    @property
    def host(self) -> str:
        return f"buffers[{self.buffer}] + {self.word}"

    @property
    def argument(self) -> Argument:
        return Argument(f"ptr {self.launch}", self.host)


def new_buffer(k: Kernel) -> Place:
    k.buffers += 1
    return Place(k.buffers - 1)


def some_buffer(k: Kernel) -> Place:
    """A new one, or now and then one that the kernel has already. Buffer 0 is for the sums."""
    if k.buffers > 1 and k.chance(0.15):
        k.traits.add(Trait.ALIASED_BUFFER)
        return Place(k.random.randrange(1, k.buffers), k.pick(0, 0, 1))
    return new_buffer(k)


def own_part(k: Kernel, base: str) -> str:
    return base if k.threads == 1 else f"({base} + t * {SLICE})"


def register(k: Kernel, text: str, space: str, is_writable: bool = True) -> Pointer:
    k.objects.append(
        Pointer(pointer_type(is_writable), text, ROOM, frozenset([space]), is_writable)
    )
    return k.objects[-1]


def literals(k: Kernel, count: int) -> list[str]:
    return [str(k.random.randrange(1, 1000)) for _ in range(count)]


def _braced(k: Kernel, count: int = ROOM) -> str:
    return f"{{{', '.join(literals(k, count))}}}"


def _parameter(k: Kernel, writes: bool) -> Pointer:
    name = k.parameter(pointer_type(writes), "a", some_buffer(k).argument)
    return register(k, own_part(k, name), "global", writes)


def _integer_parameter(k: Kernel, writes: bool) -> Pointer:
    k.traits.add(Trait.ADDRESS_PARAMETER)
    place = some_buffer(k)
    name = k.parameter("u64", "a", Argument(f"ptr {place.launch}", f"(u64)({place.host})"))
    return register(k, own_part(k, f"((u32 *){name})"), "global", writes)


def _members(k: Kernel, writes: bool) -> Pointer:
    a, b = some_buffer(k), some_buffer(k)
    argument = Argument(f"ptr[2] {a.launch} {b.launch}", f"{{{{{a.host}, {b.host}}}}}")
    name = k.parameter("Pair", "a", argument)
    register(k, own_part(k, f"{name}.at[0]"), "global")
    second = k.pick("1", "1", "") or k.number(k.pick(0, 1)).text
    return register(k, own_part(k, f"{name}.at[{second}]"), "global", writes)


def _table_entry(k: Kernel, writes: bool) -> Pointer:
    a, b, table = some_buffer(k), some_buffer(k), k.fresh("table")
    k.launch_lines.append(f"buffer {table} ptr[2] {a.launch} {b.launch}")
    k.host_lines.append(f"u32 *{table}[] = {{{a.host}, {b.host}}};")
    name = k.parameter("u32 *const *", "a", Argument(f"ptr {table}", table))
    return register(k, own_part(k, f"{name}[{k.number(k.pick(0, 1)).text}]"), "global", writes)


def _device_array(k: Kernel, _writes: bool) -> Pointer:
    name = k.fresh("g")
    k.definitions.append(f"__device__ u32 {name}[{SLICE * k.threads}] = {_braced(k, SLICE)};")
    return register(k, own_part(k, name), "global")


def _constant_array(k: Kernel, _writes: bool) -> Pointer:
    name = k.fresh("c")
    k.definitions.append(f"__constant__ u32 {name}[{ROOM}] = {_braced(k)};")
    return register(k, name, "const", is_writable=False)


def _fill(k: Kernel, array: str) -> None:
    (start,) = literals(k, 1)
    k.prologue.append(f"for (int n = 0; n < {ROOM}; n++) {array}[n] = sum + n * {start};")


def shared_array(k: Kernel, _writes: bool = True) -> Pointer:
    name = k.fresh("s")
    rows, text = ("", name) if k.threads == 1 else (f"[{k.threads}]", f"{name}[t]")
    k.prologue.append(f"__shared__ u32 {name}{rows}[{ROOM}];")
    k.prologue.append(" ".join(f"{text}[{n}] = {x};" for n, x in enumerate(_words(k))))
    return register(k, text, "shared")


def _words(k: Kernel) -> list[str]:
    """All different, and one differs from thread to thread."""
    words = literals(k, ROOM)
    words[k.random.randrange(ROOM)] += " ^ sum"
    return words


def local_array(k: Kernel, writes: bool = True) -> Pointer:
    name, way = k.fresh("l"), k.random.random()
    if way < 0.2:
        k.prologue.append(f"{'' if writes else 'const '}u32 {name}[{ROOM}] = {_braced(k)};")
        return register(k, name, "local", writes)
    if way < 0.4:
        k.prologue.append(f"u32 {name}[{ROOM + k.pick(0, 1)}];")
        _fill(k, name)
    else:
        k.prologue.append(f"u32 {name}[{ROOM}] = {{{', '.join(_words(k))}}};")
    return register(k, name, "local")


def record_parameter(k: Kernel) -> str:
    """A `Record` by value, with padding inside it."""
    tag, small, wide, words = k.random.randrange(256), *literals(k, 2), literals(k, ROOM)
    launch = f"u8 {tag} u16 {small} u32[{ROOM}] {' '.join(words)} u64 {wide}"
    host = f"{{{tag}, {small}, {{{', '.join(words)}}}, {wide}}}"
    return k.parameter("Record", "r", Argument(launch, host))


def _record_member(k: Kernel, writes: bool) -> Pointer:
    name = record_parameter(k)
    if k.chance(0.4):
        name, original = k.fresh("r"), name
        k.prologue.append(f"Record {name} = {original};")
    return register(k, f"{name}.words", "local", writes)


MAKERS: dict[str, list[Callable[[Kernel, bool], Pointer]]] = {
    "global": [*[_parameter] * 4, _integer_parameter, _members, _table_entry, _device_array],
    "shared": [shared_array],
    "local": [local_array, local_array, _record_member],
    "const": [_constant_array],
}


def some_object(k: Kernel, writes: bool) -> Pointer:
    """There are few, so that accesses meet."""
    known = [p for p in k.objects if p.is_writable >= writes and p.spaces <= set(k.spaces)]
    if known and k.chance(0.25 + 0.75 * len(k.objects) / MOST_OBJECTS):
        return k.pick(*known)
    space = k.pick(*(space for space in k.spaces if space != "const" or not writes))
    return k.pick(*MAKERS[space])(k, writes or k.chance(0.5))


@dataclass(frozen=True)
class Slot:
    """Two names for 8 bytes of memory, which a compiler can seldom tell to be the same."""

    stored: str
    loaded: str
    space: str


def new_slot(k: Kernel, type_: str, space: str) -> Slot:
    name, count = k.fresh("slot"), k.threads + 1
    declared = f"{type_} {name}[{count}]"
    if space == "local":
        k.prologue.append(f"{declared};")
    elif space == "shared":
        k.prologue.append(f"__shared__ {declared};")
    elif k.chance(0.3):
        k.definitions.append(f"__device__ {declared};")
    else:
        k.launch_lines.append(f"buffer {name} u64[{count}] 0")
        k.host_lines.append(f"static {declared};")
        name = k.parameter(f"{type_} *", "slots", Argument(f"ptr {name}", name))
    own, zero = "0" if k.threads == 1 else "t", k.number(0, "int").text
    return Slot(f"{name}[{own}]", f"{name}[{zero if k.threads == 1 else f't + {zero}'}]", space)
