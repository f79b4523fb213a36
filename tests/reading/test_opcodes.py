"""The opcode table against ptxas: each form and modifier has an instance that assembles."""

import fnmatch
import itertools
import re
from collections import defaultdict

import pytest

from tools import sass
from tools.paths import TESTS

NEWER_THAN_PTXAS = {"clmad", "fabric", "spcompress", "spdecompress"}
FALLBACKS = {"cp", "griddepcontrol", "wmma"}  # for the forms that a later ISA may add
REGISTER_TYPES = {"p": "pred", "h": "b16", "r": "b32", "d": "b64", "f": "f32", "g": "f64"}


def choices(line):
    parts = re.split(r"<(.*?)>", line)
    options = [part.split("|") if i % 2 else [part] for i, part in enumerate(parts)]
    return map("".join, itertools.product(*options))


def read_instances():
    """By module header, pairs of a mnemonic and its operands."""
    modules = {}
    for line in (TESTS / "opcodes/instances.txt").read_text().splitlines():
        if line.startswith(".version"):
            instances = modules[line] = []
        elif line and not line.startswith("#"):
            instances += [text.partition(" ")[::2] for text in choices(line)]
    return modules


def with_registers(operands):
    numbers = itertools.count()
    operands = re.sub(r"(\w)\*(\d)", lambda m: "{" + ", ".join(m[1] * int(m[2])) + "}", operands)
    return re.sub(r"\b[phrdfg]\b", lambda m: f"%{m[0]}{next(numbers)}", operands)


def module_of(header, instances):
    """Each instance has a kernel and a line of its own, from line 2."""
    registers = " ".join(f".reg .{kind} %{name}<40>;" for name, kind in REGISTER_TYPES.items())
    lines = [f"{header} .address_size 64 .func callee() {{}}"]
    lines += [
        f".visible .entry k{i}() .maxnreg 64 {{ {registers} targets: .branchtargets end; "
        f"{mnemonic} {with_registers(operands)}; end: ret; }}"
        for i, (mnemonic, operands) in enumerate(instances)
    ]
    return "\n".join(lines).encode()


MODULES = read_instances()
MNEMONICS = [mnemonic for instances in MODULES.values() for mnemonic, _ in instances]


@pytest.fixture(scope="module")
def describe(run_program):
    def lines(*mnemonics):
        printed = run_program("tests/opcodes/describe-opcodes", *mnemonics).stdout
        return [line.split() for line in printed.splitlines()]

    return lines


@pytest.mark.parametrize("header", MODULES, ids=lambda header: header.split()[-1])
def test_instances_assemble_as_written_reprinted_and_optimized(header, optimize):
    module = module_of(header, MODULES[header])
    arch = header.split()[-1]
    original = sass.assemble(module, arch)
    reprinted = sass.assemble(optimize(module, "-O0", "--reprint"), arch)
    assert reprinted.code_and_data() == original.code_and_data()
    sass.assemble(optimize(module, "--verify-each"), arch)


def test_each_form_and_modifier_has_an_instance(describe):
    used = defaultdict(set)
    for mnemonic, (form, _) in zip(MNEMONICS, describe(*MNEMONICS), strict=True):
        used[form].update(mnemonic.split("."))
    table = {form: modifiers for form, *modifiers in describe()}
    assert table.keys() - used.keys() == NEWER_THAN_PTXAS | FALLBACKS
    missing = [
        f"{form}.{modifier}"
        for form, words in used.items()
        for modifier in table[form]
        if not fnmatch.filter(words, modifier)
    ]
    assert not missing


def test_table_understands_each_instance(describe):
    answers = zip(MNEMONICS, describe(*MNEMONICS), strict=True)
    assert not [mnemonic for mnemonic, (_, understood) in answers if understood != "1"]
