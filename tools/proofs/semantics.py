"""What PTX's integer instructions compute, after the PTX ISA."""

import operator
import re
from dataclasses import dataclass

from tools.proofs.code import Instruction, UnprovedError
from tools.proofs.facts import Facts
from tools.proofs.smt import Term, constant_in, z3

TYPE = re.compile(r"[sub](16|32|64)")
COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
COMPARISONS |= {"lo": operator.lt, "ls": operator.le, "hi": operator.gt, "hs": operator.ge}
LOGIC = {"and": z3.And, "or": z3.Or, "xor": z3.Xor, "not": z3.Not, "mov": z3.And}


@dataclass(frozen=True)
class Type:
    width: int
    is_signed: bool

    @staticmethod
    def named(name: str) -> "Type":
        if not TYPE.fullmatch(name):
            raise UnprovedError(f"the prover has no type .{name}")
        return Type(int(name[1:]), name[0] == "s")

    def read(self, facts: Facts, word: Term) -> Term:
        return facts.number(word, self.width, self.is_signed)


def _magnitude(facts: Facts, number: Term) -> Term:
    return facts.chosen(number >= 0, number, -number)


def _divided(facts: Facts, x: Term, d: Term) -> tuple[Term, Term]:
    """Towards zero."""
    q, r = facts.divided(_magnitude(facts, x), _magnitude(facts, d))
    return facts.chosen((x >= 0) == (d >= 0), q, -q), facts.chosen(x >= 0, r, -r)


def _power(count: Term, width: int) -> Term:
    if (known := constant_in(count)) is None:
        raise UnprovedError("the prover shifts only by constants")
    return z3.IntVal(1 << min(known % 2**32, width))


def _of_words(facts: Facts, form: str, type_: Type, sources: list[Term]) -> Term | None:
    """The instructions for which any congruent integer will do."""
    match form, sources:
        case "mov" | "cvta.to.global", [a]:
            return a
        case "add", [a, b]:
            return a + b
        case "sub", [a, b]:
            return a - b
        case "neg", [a]:
            return -a
        case "not", [a]:
            return -a - 1
        case "mul.lo" | "mad.lo", [a, b, *addend]:
            return a * b + sum(addend)
        case "shl", [a, count]:
            return a * _power(count, type_.width)
        case "selp", [a, b, condition]:
            return facts.chosen(condition, a, b)
        case "and" | "or" | "xor", [a, b]:
            return facts.bitwise(form, type_.width, a, b)
    return None


def _of_numbers(facts: Facts, form: str, type_: Type, sources: list[Term]) -> Term | None:
    a = type_.read(facts, sources[0])
    if form == "abs":
        return _magnitude(facts, a)
    if form == "shr":
        return facts.divided(a, _power(sources[1], type_.width))[0]
    if form.startswith("cvt."):
        return a
    b = type_.read(facts, sources[1]) if sources[1:] else None
    match form.split("."):
        case ["mul" | "mad", "wide"]:
            return a * b + sum(sources[2:])
        case ["mul" | "mad", "hi"]:
            return facts.divided(a * b, z3.IntVal(1 << type_.width))[0] + sum(sources[2:])
        case ["div" | "rem"]:
            return _divided(facts, a, b)[form == "rem"]
        case ["min" | "max"]:
            return facts.chosen(a <= b if form == "min" else a >= b, a, b)
        case ["setp", test]:
            return COMPARISONS[test](a, b)
        case ["setp", test, logic]:
            return LOGIC[logic](COMPARISONS[test](a, b), sources[2])
    return None


def result_of(facts: Facts, instruction: Instruction, sources: list[Term]) -> Term:
    *modifiers, last = instruction.modifiers
    form = ".".join([instruction.opcode, *modifiers])
    if last == "pred" and form in LOGIC:
        return LOGIC[form](*(each if z3.is_bool(each) else each != 0 for each in sources))
    type_ = Type.named(last)
    if instruction.opcode == "cvt" and Type.named(".".join(modifiers)).width <= type_.width:
        return sources[0]
    result = _of_words(facts, form, type_, sources)
    result = _of_numbers(facts, form, type_, sources) if result is None else result
    if result is None:
        raise UnprovedError(f"the prover does not know '{instruction}'")
    return result
