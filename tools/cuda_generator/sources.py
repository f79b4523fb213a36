"""Whole kernels, and their texts: for the device, for the host, and as a launch file."""

import functools
import struct
from collections.abc import Sequence
from pathlib import Path
from random import Random

from tools.cuda_generator import objects, steps
from tools.cuda_generator.kernel import ROOM, SLICE, Kernel

PRELUDE = (Path(__file__).parent / "prelude.h").read_text()
HOST = (Path(__file__).parent / "host.h").read_text()
WORDS = 2 * SLICE
"""Of every buffer."""
RAMP_STEP = 0x9E3779B1
ENOUGH_LINES = 7
"""The time to compile a kernel grows with its length, and a fault needs few statements."""
SPACES = (
    ("global",),
    ("global", "shared"),
    ("global", "local"),
    ("global", "shared", "local"),
    ("global", "global", "shared", "shared", "local", "local", "const"),
)


def generate(seed: int) -> Kernel:
    random = Random(f"cuda {seed}")
    k = Kernel(seed, random, random.choice((1, 1, 2)), random.choice(SPACES))
    out = k.parameter("u32 *", "out", objects.new_buffer(k).argument)
    start = k.number(random.randrange(1 << 16), "u32").text
    is_alone = k.threads == 1
    k.prologue.append(f"u32 sum = {start};" if is_alone else f"u32 t = THREAD, sum = {start} + t;")
    while k.length < ENOUGH_LINES:
        steps.step(k)
    # Only buffers are compared. Some objects are read at the end, and some are left to die.
    for each in k.objects:
        if each.is_writable and k.chance(0.2 if each.spaces == {"global"} else 0.45):
            k.observe(f"{each.text}[{k.index(ROOM).text}]")
    k.say(f"{out}[{'0' if is_alone else 't'}] = sum;")
    return k


def _text(k: Kernel) -> str:
    head = f'extern "C" __global__ void {k.name}({", ".join(k.parameters)}) {{'
    body = [f"    {line}" for line in (*k.prologue, *k.lines)]
    return "\n".join([f"namespace {k.namespace} {{", *k.definitions, head, *body, "}", "}", ""])


def device_source(kernels: Sequence[Kernel]) -> str:
    return "\n".join([PRELUDE, *map(_text, kernels)])


def _ramp_start(buffer: int) -> int:
    return 1000003 * (buffer + 1)


@functools.cache
def initial_contents(buffer: int) -> bytes:
    words = ((_ramp_start(buffer) + RAMP_STEP * n) % 2**32 for n in range(WORDS))
    return struct.pack(f"<{WORDS}I", *words)


def host_source(kernels: Sequence[Kernel]) -> str:
    """A program that prints a line for each kernel: its buffers after the launch, in hex."""
    count = max(k.buffers for k in kernels)
    rows = (struct.unpack(f"<{WORDS}I", initial_contents(n)) for n in range(count))
    initial = ", ".join(f"{{{', '.join(map(str, row))}}}" for row in rows)
    lines = [HOST, device_source(kernels), f"u32 buffers[{count}][{WORDS}];"]
    lines.append(f"const u32 initial[{count}][{WORDS}] = {{{initial}}};")
    for k in kernels:
        arguments = ", ".join(argument.host for argument in k.parameters.values())
        call = f"{k.namespace}::{k.name}({arguments});"
        lines.append(f"void run{k.seed}() {{ {' '.join([*k.host_lines, call])} }}")
    lines.append("int main() {")
    for k in kernels:
        size = k.buffers * WORDS * 4
        lines.append(f"    launch(run{k.seed}, {k.threads}, buffers, initial, {size});")
    return "\n".join([*lines, "}", ""])


def _launch(k: Kernel) -> str:
    lines = [f"kernel {k.name}", f"block {k.threads}"]
    for n in range(k.buffers):
        lines.append(f"buffer b{n} u32[{WORDS}] ramp {_ramp_start(n)} {RAMP_STEP}")
    lines += k.launch_lines
    lines += [f"arg {argument.launch}" for argument in k.parameters.values()]
    return "\n".join([*lines, ""])


def launch_file(kernels: Sequence[Kernel]) -> str:
    return "\n".join(["version 1", *map(_launch, kernels)])
