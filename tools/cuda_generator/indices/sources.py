"""Whole kernels, and their texts: for the device, for the host, and as launches."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.cuda_generator import sources
from tools.cuda_generator.indices import steps
from tools.cuda_generator.indices.kernel import IndexKernel, new_kernel
from tools.generator.launches import CONSTANTS, MEMBERS, PARAMETERS, SCALARS, VAST_WORDS, Launch

PRELUDE = sources.PRELUDE + (Path(__file__).parent / "prelude.h").read_text()
HOST = (Path(__file__).parent / "host.h").read_text()
FIRST_SCALAR = 3
"""The parameters before it are `in`, `out` and `sums`."""
RAMP_START = 1000003
ENOUGH_LINES = 7


def generate(seed: int) -> IndexKernel:
    k = new_kernel(seed)
    k.let(k.type, steps.thread_index(k, k.type))
    while len(k.lines) < ENOUGH_LINES:
        steps.steps(k)
    return k


def _text(k: IndexKernel) -> str:
    scalars = ", ".join(f"{type_} {name}" for name, type_ in k.types.items())
    return "\n".join(
        [
            'extern "C" {',
            f"__constant__ int {k.name}_words[{len(CONSTANTS)}];",
            f"__global__ void {k.name}(const u32 *in, u32 *out, u32 *sums,",
            f"                         {scalars}, Sizes sizes) {{",
            *(f"    {line}" for line in ("u32 sum = TID(x) + 1;", *k.lines, "FINISH;")),
            "}",
            "}",
            "",
        ]
    )


def device_source(kernels: Sequence[IndexKernel]) -> str:
    return "\n".join([PRELUDE, *map(_text, kernels)])


def _host_call(k: IndexKernel) -> str:
    value = {name: f"values[{n}]" for n, name in enumerate(SCALARS)}
    words = (f"{k.name}_words[{n}] = {value[name]};" for n, name in enumerate(CONSTANTS))
    members = (f"({'int' if bits == 32 else 'i64'}){value[name]}" for name, bits in MEMBERS.items())
    scalars = ", ".join([*(value[name] for name in PARAMETERS), f"{{{', '.join(members)}}}"])
    call = f"{k.name}((u32 *)IN, (u32 *)OUT, (u32 *)SUMS, {scalars});"
    return f"void run{k.seed}() {{ {' '.join(words)} {call} }}"


def _host_row(launch: Launch) -> str:
    values = ", ".join(f"{launch.bits(name)}u" for name in SCALARS)
    return "{{{{{}, {}}}, {{{}, {}}}, {{{}}}}}".format(*launch.grid, *launch.block, values)


def host_source(kernels: Sequence[IndexKernel], launches: Mapping[int, Sequence[Launch]]) -> str:
    """A program that prints a line for each launch of each kernel."""
    constants = {"VAST_WORDS": VAST_WORDS, "RAMP_START": RAMP_START, "RAMP_STEP": sources.RAMP_STEP}
    lines = [f"#define {name} {value}UL" for name, value in constants.items()]
    lines += [HOST, device_source(kernels), *map(_host_call, kernels)]
    for k in kernels:
        lines.append(f"Launch of{k.seed}[] = {{{', '.join(map(_host_row, launches[k.seed]))}}};")
    runs = (f"    for (Launch &each : of{k.seed}) run_launch(run{k.seed}, each);" for k in kernels)
    return "\n".join([*lines, "int main() {", *runs, "}", ""])


def launch_text(k: IndexKernel, launch: Launch) -> str:
    middle = 2 * VAST_WORDS
    lines = [
        *launch.settings(k.name),
        f"buffer in u32[{VAST_WORDS}] ramp {RAMP_START} {sources.RAMP_STEP}",
        f"buffer out u32[{VAST_WORDS}] 0",
        f"buffer sums u32[{VAST_WORDS}] 0",
        f"arg ptr in+{middle}",
        f"arg ptr out+{middle}",
        "arg ptr sums",
        *launch.arguments(),
    ]
    return "\n".join([*lines, ""])
