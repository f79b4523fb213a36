"""Runs one thread of any launch along every path, on unknowns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tools.proofs.code import FALLBACK, Code, Instruction, UnprovedError
from tools.proofs.facts import Facts
from tools.proofs.semantics import Type, result_of
from tools.proofs.smt import Term, z3

# CUDA's launch rules. The axes are not tied to each other here, which only admits more launches.
MOST = {"ntid": (1024, 1024, 64), "nctaid": (2**31 - 1, 65535, 65535)}
SPECIAL = re.compile(r"%(n?)(tid|ctaid)\.([xyz])")
ADDRESS = re.compile(r"\[([^+\]]+)(?:\+(-?\d+))?\]")


@dataclass(frozen=True)
class Store:
    space: str
    width: int
    address: Term
    value: Term


@dataclass(frozen=True)
class Thread:
    at: int | None = 0
    """The next instruction; None once it has ended."""
    registers: dict[str, Term] = field(default_factory=dict)
    stores: tuple[Store, ...] = ()
    stage: str = ""
    """Keeps what is loaded in a loop apart from what was loaded before it."""

    def having(self, register: str, value: Term) -> "Thread":
        return replace(self, registers={**self.registers, register: value})


def _value(facts: Facts, thread: Thread, operand: str) -> Term:
    if operand.startswith("!"):
        return z3.Not(_value(facts, thread, operand[1:]))
    if operand in thread.registers:
        return thread.registers[operand]
    if special := SPECIAL.fullmatch(operand):
        is_size, name, axis = special.groups()
        size = facts.word(f"n{name}.{axis}", 1, MOST[f"n{name}"]["xyz".index(axis)])
        return size if is_size else facts.word(f"{name}.{axis}", 0, size - 1)
    try:
        return z3.IntVal(int(operand.rstrip("U"), 0))
    except ValueError:
        raise UnprovedError(f"{operand} is read, and has no known value") from None


def _literal_in(width: int, value: Term) -> Term:
    """4294967295 and -1 are one word, and the smaller keeps polynomials in range."""
    if not z3.is_int_value(value):
        return value
    half = 1 << width - 1
    return z3.IntVal((value.as_long() + half - 1) % (2 * half) - half + 1)


def _access(facts: Facts, thread: Thread, instruction: Instruction) -> Thread:
    space, *_, last = instruction.modifiers
    type_, is_load = Type.named(last), instruction.opcode == "ld"
    if not (place := ADDRESS.fullmatch(instruction.operands[is_load])):
        raise UnprovedError(f"the prover does not know '{instruction}'")
    base, offset = place[1], int(place[2] or 0)
    if is_load and space in ("param", "const"):
        value = facts.word(f"{base}+{offset}" if offset else base, 0, (1 << type_.width) - 1)
    elif is_load:
        # The two have made the same stores so far, or the proof fails on those.
        moment = f"{space} {thread.stage} {len(thread.stores)}"
        value = facts.loaded(_value(facts, thread, base) + offset, type_.width, moment)
    else:
        address, value = (_value(facts, thread, each) for each in (base, instruction.operands[1]))
        store = Store(space, type_.width, address + offset, value)
        return replace(thread, stores=(*thread.stores, store))
    # A load extends its value, if the register is wider.
    return thread.having(instruction.operands[0], type_.read(facts, value))


def _computed(facts: Facts, thread: Thread, instruction: Instruction) -> Term:
    sources = [_value(facts, thread, each) for each in instruction.operands[1:]]
    if instruction.opcode in ("add", "mul", "mad") and "wide" not in instruction.modifiers:
        width = Type.named(instruction.modifiers[-1]).width
        sources = [_literal_in(width, each) for each in sources]
    return result_of(facts, instruction, sources)


def _executed(code: Code, facts: Facts, thread: Thread, instruction: Instruction) -> Thread:
    if instruction.opcode in ("ret", "exit"):
        return replace(thread, at=None)
    if instruction.opcode == "bra":
        return replace(thread, at=code.labels[instruction.operands[0]])
    if instruction.opcode in ("ld", "st"):
        return _access(facts, thread, instruction)
    if not instruction.modifiers:
        raise UnprovedError(f"the prover does not know '{instruction}'")
    return thread.having(instruction.operands[0], _computed(facts, thread, instruction))


def _step(code: Code, facts: Facts, thread: Thread, at: int) -> Iterator[tuple[Facts, Thread]]:
    instruction, thread = code.instructions[at], replace(thread, at=at + 1)
    guard = _value(facts, thread, instruction.guard) if instruction.guard else z3.BoolVal(True)
    if instruction.operands == [FALLBACK]:
        yield facts.given(z3.Not(guard)), thread
    elif facts.imply(guard):
        yield facts, _executed(code, facts, thread, instruction)
    elif facts.imply(z3.Not(guard)):
        yield facts, thread
    else:
        yield facts.given(z3.Not(guard)), thread
        facts = facts.given(guard)
        yield facts, _executed(code, facts, thread, instruction)


def paths(
    code: Code, facts: Facts, start: Thread, stop: int | None
) -> Iterator[tuple[Facts, Thread]]:
    """Each way to the end, or to the instruction `stop`. Those to the fallback are left out."""
    waiting = [(facts, start)]
    while waiting:
        facts, thread = waiting.pop()
        if thread.at is None or (thread.at == stop and thread is not start):
            yield facts, thread
        elif thread.at == len(code.instructions):
            raise UnprovedError("a path runs past the last instruction")
        else:
            waiting += _step(code, facts, thread, thread.at)
