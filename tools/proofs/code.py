"""The statements of a rule's kernel, as far as its fallback."""

import re
from dataclasses import dataclass

from tools.process import DevError

TUNED, FALLBACK = "$ptxopt_tuned", "$ptxopt_fallback"
STATEMENT = re.compile(r"\s*(?:([\w$]+):|(?:@(\S+)\s+)?([\w.]+)\s*([^;]*);)")
OPERAND = re.compile(r"\{[^}]*\}|[^,\s][^,]*")


class UnprovedError(DevError):
    """A rule is wrong, did not fire, or is beyond the prover."""


@dataclass(frozen=True)
class Instruction:
    guard: str | None
    opcode: str
    modifiers: list[str]
    operands: list[str]

    def __str__(self) -> str:
        guard = f"@{self.guard} " if self.guard else ""
        return f"{guard}{'.'.join([self.opcode, *self.modifiers])} {', '.join(self.operands)}"


@dataclass(frozen=True)
class Code:
    instructions: list[Instruction]
    labels: dict[str, int]
    widths: dict[str, int]
    """Of registers. `%r<9>` stands under `%r`."""

    @staticmethod
    def of(ptx: str) -> "Code":
        text = re.sub(r"//.*", "", ptx)
        text = text[text.index("{") + 1 : text.rindex("}")].partition(f"{FALLBACK}:")[0].rstrip()
        code, at = Code([], {}, {}), 0
        while at < len(text):
            if not (found := STATEMENT.match(text, at)):
                raise UnprovedError(f"cannot read '{text[at:].strip()[:40]}'")
            label, guard, mnemonic, operands = found.groups()
            if label:
                code.labels[label] = len(code.instructions)
            elif mnemonic == ".reg" and (sized := re.match(r"\.[sub](\d+)", operands)):
                code.widths.update(dict.fromkeys(re.findall(r"%\w+", operands), int(sized[1])))
            elif not mnemonic.startswith("."):
                opcode, *modifiers = mnemonic.split(".")
                listed = [each.strip() for each in OPERAND.findall(operands)]
                code.instructions.append(Instruction(guard, opcode, modifiers, listed))
            at = found.end()
        return code

    def loop_head(self) -> int | None:
        heads = {
            self.labels[each.operands[0]]
            for at, each in enumerate(self.instructions)
            if each.opcode == "bra" and self.labels.get(each.operands[0], at + 1) <= at
        }
        if len(heads) > 1:
            raise UnprovedError("there is more than one loop")
        return heads.pop() if heads else None

    def width(self, register: str) -> int:
        return self.widths.get(register) or self.widths[register.rstrip("0123456789")]

    def text_from(self, first: int) -> str:
        return "\n".join(map(str, self.instructions[first:]))
