"""A rule: a kernel of a few instructions, and what ptxopt must make of it."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from tools.optimizer import Optimizer
from tools.proofs import validation
from tools.proofs.code import FALLBACK, TUNED, Code, UnprovedError

O2 = ("-O2",)
HEADER = ".version 8.3\n.target sm_90\n.address_size 64\n.const .align 4 .u32 word;\n"
PARAMETERS = {**dict.fromkeys("abcn", 32), **dict.fromkeys("ABCN", 64), "out": 64}
# What a rule may read without setting it. Each line uses only those above it.
GIVEN = {
    **{name: f"ld.param.u{PARAMETERS[name]} %{name}, [{name}]" for name in "abcnABCN"},
    "w": "ld.const.u32 %w, [word]",
    "t": "mov.u32 %t, %tid.x",
    "threads": "mov.u32 %threads, %ntid.x",
    "block": "mov.u32 %block, %ctaid.x",
    "blocks": "mov.u32 %blocks, %nctaid.x",
    "i": "mad.lo.s32 %i, %block, %threads, %t",
    "grid": "mul.lo.s32 %grid, %blocks, %threads",
    "T": "cvt.u64.u32 %T, %t",
    "ROW": "mul.wide.u32 %ROW, %block, %threads",
    "I": "add.s64 %I, %ROW, %T",
    "GRID": "mul.wide.u32 %GRID, %blocks, %threads",
    "GENERIC": "ld.param.u64 %GENERIC, [out]",
    "OUT": "cvta.to.global.u64 %OUT, %GENERIC",
}
REGISTER = re.compile(r"%([A-Za-z]\w*)\b(?!\.)")


def _type_of(register: str) -> str:
    return "pred" if register[0] == "p" else "b64" if register[0].isupper() else "b32"


def kernel(body: str) -> str:
    """A register is a predicate if it starts with `p`, and has 64 bits if with a capital.
    `keep %x;` stores one."""
    offsets = count(0, 8)

    def store(found: re.Match[str]) -> str:
        if _type_of(found[1]) != "pred":
            return f"st.global.{_type_of(found[1])} [%OUT+{next(offsets)}], %{found[1]}"
        return f"@%{found[1]} st.global.b32 [%OUT+{next(offsets)}], 1"

    lines = [
        line.strip() for line in re.findall(r"[^;:]+[;:]", re.sub(r"keep %(\w+)", store, body))
    ]
    for name, line in reversed(GIVEN.items()):
        if name in REGISTER.findall(" ".join(lines)):
            lines.insert(0, f"{line};")
    registers = dict.fromkeys(REGISTER.findall(" ".join(lines)))
    lines = [*(f".reg .{_type_of(name)} %{name};" for name in registers), *lines, "ret;"]
    parameters = ", ".join(f".param .u{width} {name}" for name, width in PARAMETERS.items())
    text = "\n".join(line if line.endswith(":") else f"\t{line}" for line in lines)
    return f"{HEADER}.visible .entry rule({parameters})\n{{\n{text}\n}}\n"


_every_pass = functools.cache(Optimizer.every_pass)


@dataclass(frozen=True)
class Rule:
    name: str
    body: str
    gone: str = ""
    """A pattern that the input has and the fast path must not: that of its loop, if it has one.
    A near miss has none, and need only stay right."""
    flags: tuple[str, ...] = ("-O3",)
    ordinary: Mapping[str, int] = field(default_factory=dict)
    """Values that its test asks for."""

    def optimized(self, optimize: Optimizer) -> str:
        """Stores are what is compared, so they must stay."""
        flags = (_every_pass(optimize), "--disable=reuse-loads,widen-accesses", *self.flags)
        return optimize(kernel(self.body).encode(), *flags).decode()

    def check(self, output: str) -> bool:
        """Raises UnprovedError, or returns whether the output has a test."""
        before, after = Code.of(kernel(self.body)), Code.of(output)
        validation.prove(before, after, self.ordinary)
        if self.gone and not re.search(self.gone, before.text_from(before.loop_head() or 0)):
            raise UnprovedError(f"the input has no '{self.gone}'")
        fast = after.text_from(after.loop_head() or after.labels.get(TUNED, 0))
        if self.gone and (left := re.search(f".*(?:{self.gone}).*", fast)):
            raise UnprovedError(f"the rule did not fire: '{left[0]}' is left")
        return f"{FALLBACK}:" in output
