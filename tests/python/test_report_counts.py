"""How ptxopt-report reads SASS, PTX and names."""

import subprocess
from itertools import product

import pytest

from ptxopt.report import inputs, names, sass, targets
from ptxopt.report.functions import Functions, block_sizes, diff_of
from tools import install
from tools.paths import TESTS


def counted(*lines):
    text = "".join(
        f"{line}\n" if line.endswith(":") else f"        /*{16 * number:04x}*/  {line} ;\n"
        for number, line in enumerate(lines)
    )
    return sass.count_instructions(f'\n\t.section\t.text.k,"ax",@progbits\nk:\n{text}')["k"]


def test_padding_and_slow_paths_are_left_out_and_callees_are_not():
    figures = counted(
        *("LDG.E.CONSTANT R0, [R2]", "@P0 STL [R1], R0", "CALL.REL.NOINC `($k$f)", "EXIT"),
        *("$__internal_0_$__cuda_sm20_div_s64:", "LD.E R0, [R2]", "RET.REL.NODEC R4 `(k)"),
        *("$k$f:", "LDS R0, [R2]", "RET.REL.NODEC R4 `(k)", "NOP", "NOP"),
    )
    expected = {"instructions": 6, "all_loads": 2, "loads": 1, "nc": 1, "all_stores": 1, "local": 1}
    assert +figures == expected | {"waits": 1}


ADD = "IADD3 R0, R0, 1, RZ"
LOOPS = {
    "none, but the trap at the end": (0, ["EXIT", ".L_x_0:", "BRA `(.L_x_0)"]),
    "the longer of two": (
        3,
        [".L_x_0:", ADD, "@P0 BRA `(.L_x_0)", ".L_x_1:", ADD, ADD, "@P0 BRA `(.L_x_1)", "EXIT"],
    ),
    "the inner of a nest": (
        2,
        [".L_x_0:", ADD, ADD, ".L_x_1:", ADD, "@P0 BRA `(.L_x_1)", "BRA.U UP0, `(.L_x_0)", "EXIT"],
    ),
    "the inner of a nest with one header": (
        2,
        [".L_x_0:", ADD, "@P0 BRA `(.L_x_0)", ADD, ADD, "@P1 BRA `(.L_x_0)", "EXIT"],
    ),
    "both ways round one": (
        6,
        [
            ".L_x_0:",
            "@P0 BRA `(.L_x_1)",
            ADD,
            "BRA `(.L_x_0)",
            ".L_x_1:",
            ADD,
            ADD,
            "BRA `(.L_x_0)",
        ],
    ),
    "no rare path that jumps back": (
        0,
        ["BRA.DIV UR4, `(.L_x_1)", ADD, ".L_x_0:", ADD, "EXIT", ".L_x_1:", ADD, "BRA `(.L_x_0)"],
    ),
    "one that is entered in the middle": (
        3,
        ["BRA `(.L_x_1)", ".L_x_0:", ADD, ".L_x_1:", ADD, "@P0 BRA `(.L_x_0)", "EXIT"],
    ),
    "one that is left by a call": (
        3,
        [".L_x_0:", ADD, "@P0 CALL.REL.NOINC `(.L_x_1)", "BRA `(.L_x_0)", ".L_x_1:", "EXIT"],
    ),
    "one round a table": (
        4,
        [".L_x_0:", ADD, "BRX R2 -0x10", ".L_x_1:", ADD, "BRA `(.L_x_0)", ".L_x_2:", "EXIT"],
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_longest_innermost_loop(name):
    length, lines = LOOPS[name]
    assert counted(*lines)["loop"] == length


def test_resident_warps_are_those_of_nvidias_calculator(tmp_path):
    slots = {60: 64, 75: 32, 80: 64, 86: 48, 89: 48, 90: 64, 100: 64, 120: 48}
    cases = list(product(slots, range(16, 256, 7), (0, 1, 64, 100, 192, 256)))
    calculator = tmp_path / "occupancy"
    headers = f"-I{install.cuda_home() / 'include'}"
    subprocess.run(["g++", headers, TESTS / "programs/occupancy.cpp", "-o", calculator], check=True)
    asked = "".join(f"{sm} {slots[sm]} {count} {threads}\n" for sm, count, threads in cases)
    expected = subprocess.check_output([calculator], input=asked, text=True).split()
    assert [str(targets.resident_warps(f"sm_{sm}", *rest)) for sm, *rest in cases] == expected


def test_block_sizes_are_read_from_each_kernels_own_header():
    ptx = b""".extern .entry declared();
.entry bounded(.param .u64 a) // { .maxntid 7
.maxntid 0x10, 4 ,2 .minnctapersm 2 { ret; }
.entry free() /* .reqntid 3 */ { ret; }
.entry exact .pragma "nounroll"; .reqntid 0100 { ret; }"""
    assert block_sizes(ptx) == {"bounded": 128, "exact": 64}


def test_a_kernels_diff_takes_in_what_it_calls():
    before = b""".func (.param .b32 r) f(.param .b32 a);
.func unused() { mov.b32 a, 1; }
.visible .entry k() { call.uni (r),
f, (a); }
.visible .func (.param .b32 r) f(.param .b32 a) {
ld.b32 x, [y];
call f; }"""
    old, new = Functions(before), Functions(before.replace(b"ld.b32", b"ld.global.b32"))
    assert new.reached_from("k") == ["k", "f"]
    assert diff_of("k", old, new) == diff_of("unused", old, new) == ""
    assert "\n-ld.b32 x, [y];\n+ld.global.b32 x, [y];\n" in diff_of("f", old, new)


@pytest.mark.parametrize(
    ("arch", "chosen"),
    [
        (None, ["a90a", "old80"]),
        ("sm_86", ["a80", "old80"]),
        ("sm_90", ["a90", "old80"]),
        ("sm_100", ["a90", "old80"]),
        ("sm_75", ["a80", "old80"]),
    ],
)
def test_each_source_is_taken_for_one_target(arch, chosen):
    def module(name, target, *kernels):
        return inputs.Module(name, TESTS, target, frozenset({"empty", *kernels}), name, 0)

    modules = [module(f"a{sm}", f"sm_{sm}", "a", "b") for sm in ("80", "90", "90a")]
    modules.append(module("old80", "sm_80", "c", "d"))
    assert sorted(each.name for each in inputs.one_target(modules, arch)) == chosen


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (200, "void lib::(anonymous namespace)::run<lib::Sum<lib::Pair<int, long> >, 4>(int*)"),
        (50, "lib::run<lib::Sum<lib::Pair<int, long> >, 4>"),
        (30, "run<Sum<Pair<int, long> >, 4>"),
        (22, "run<Sum<Pair<…> >, 4>"),
        (12, "run<Sum<Pai…"),
    ],
)
def test_names_lose_what_tells_least_first(width, expected):
    name = "void lib::(anonymous namespace)::run<lib::Sum<lib::Pair<int, long> >, 4>(int*)"
    assert names.shortened(name, width) == expected
