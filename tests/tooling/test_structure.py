"""Each rule of ./dev lint's structure check can fail, and only on what breaks it."""

import json

import pytest

from tools.paths import ROOT
from tools.process import attempt, output_of
from tools.structure import rules
from tools.structure.tree import Tree


def header(*lines):
    return "\n".join(["#pragma once", *lines, ""])


SOUND = {
    "include/ptxopt.h": header("int optimize(void);"),
    "ir/ir.h": header(
        "typedef struct { int id; } Value;",
        "int id_of(Value value);",
        "int (*chooser(int which))(Value);",
        "static inline int twice(int x) { return 2 * x; }",
    ),
    "ir/ir.c": '#include "ir/ir.h"\nint id_of(Value v) { return v.id; }\n'
    "int (*chooser(int which))(Value) { return which ? id_of : 0; }",
    "lexer/lexer.h": header("int next_token(void);"),
    "lexer/lexer.re": "int next_token(void) { return 0; }",
    "opt/pass.h": header('#include "ir/ir.h"', "typedef Value Pass;"),
    "opt/analysis/range.h": header("typedef int Range;"),
    "opt/passes/dce.h": header('#include "opt/pass.h"', "int dce(Pass pass);"),
    "opt/passes/dce.c": '#include "dce.h"\n#include "opt/analysis/range.h"\n'
    "int dce(Pass pass) { return id_of(pass); }",
    "opt/pipeline.c": '#include "opt/passes/dce.h"\nint run(void) { return dce((Pass){0}); }',
    "lib/library.c": '#include "ptxopt.h"\nint optimize(void) { return 0; }',
    "check/check.h": header('#include "ir/ir.h"'),
    "tests/anything.h": "not C",
}


@pytest.fixture
def faults_with(tmp_path):
    """The faults of the sound tree, with these lines added to its files or to new ones."""

    def check(added):
        files = {name: f"{SOUND.get(name, '')}\n{added.get(name, '')}\n" for name in SOUND | added}
        generated = {"build/lexer/lexer.c": files["lexer/lexer.re"]}
        for name, text in (files | generated).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        build = tmp_path / "build"
        sources = [f"../{name}" for name in files if name.endswith(".c")] + ["lexer/lexer.c"]
        entries = [{"file": name, "output": f"{n}.o"} for n, name in enumerate(sources)]
        for entry in entries:
            command = ["gcc", "-I..", "-I../include", "-c", entry["file"], "-o", entry["output"]]
            output_of(command, cwd=build)
        (build / "compile_commands.json").write_text(json.dumps(entries))
        return rules.faults(Tree.read(tmp_path, files, build))

    return check


def test_a_sound_tree_has_no_fault(faults_with):
    assert faults_with({}) == []


BROKEN = {
    "needs-another-header": (
        {"opt/cost.h": header("typedef Value Cost;")},
        "opt/cost.h does not compile alone",
    ),
    "no-guard": ({"ir/pair.h": "struct Pair { int a; };"}, "ir/pair.h does not compile alone"),
    "one-name-twice": (
        {"check/trials.h": header("typedef long Range;")},
        "the headers do not compile together",
    ),
    "another-file's-function": (
        {"opt/pass.h": "int run(void);"},
        "opt/pass.h declares what opt/pipeline.c defines: run",
    ),
    "nobody's-function": (
        {"ir/ir.h": "void gone(void);"},
        "ir/ir.h declares what no file defines: gone",
    ),
    "public-function-outside-lib": (
        {"include/ptxopt.h": "int run(void);"},
        "include/ptxopt.h declares what opt/pipeline.c defines: run",
    ),
    "calls-through-three-files": (
        {"ir/ir.c": "int run(void); int again(void) { return run(); }"},
        "source files call each other in a circle: ir/ir.c, opt/passes/dce.c, opt/pipeline.c",
    ),
    "calls-through-a-generated-file": (
        {
            "lexer/lexer.re": "int literal(void); int peek(void) { return literal(); }",
            "lexer/literals.c": '#include "lexer.h"\nint literal(void) { return next_token(); }',
        },
        "source files call each other in a circle: lexer/lexer.re, lexer/literals.c",
    ),
    "check-includes-opt": (
        {"check/check.h": '#include "opt/analysis/range.h"'},
        "check/check.h includes opt/analysis/range.h, but check/ may not include opt/",
    ),
    "by-a-relative-path": (
        {"check/check.h": '#include "../opt/pass.h"'},
        "check/check.h includes opt/pass.h, but",
    ),
    "upward": ({"ir/ir.c": '#include "lexer/lexer.h"'}, "ir/ir.c includes lexer/lexer.h, but"),
    "subfolders": (
        {"opt/analysis/range.h": '#include "opt/passes/dce.h"'},
        "folders include each other in a circle: opt/analysis, opt/passes",
    ),
    "headers": (
        {"ir/a.h": header('#include "ir/b.h"'), "ir/b.h": header('#include "ir/a.h"')},
        "headers include each other in a circle: ir/a.h, ir/b.h",
    ),
}


@pytest.mark.parametrize(("added", "expected"), BROKEN.values(), ids=BROKEN)
def test_a_broken_rule_is_the_only_fault(faults_with, added, expected):
    (fault,) = faults_with(added)
    assert fault.startswith(expected)


def test_lint_refuses_a_path_that_names_nothing():
    done = attempt([ROOT / "dev", "lint", "tools/absent.py"], cwd=ROOT)
    assert done.returncode == 1
    assert b"tools/absent.py names no file" in done.stderr
