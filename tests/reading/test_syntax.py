"""The odd corners of PTX's syntax: ptxopt reads what ptxas reads, and refuses what it refuses."""

import re

import pytest

from tools import sass
from tools.paths import TESTS


def each_file(kind):
    paths = sorted(TESTS.glob(f"syntax/{kind}/*.ptx"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def assemble(ptx):
    return sass.assemble(ptx, "sm_90a", relocatable=True)


@each_file("accepted")
def test_no_passes_change_no_byte(path, optimize):
    assert optimize(path.read_bytes(), "-O0") == path.read_bytes()


@each_file("accepted")
def test_reprint_keeps_code_and_data(path, optimize):
    reprinted = optimize(path.read_bytes(), "-O0", "--reprint")
    assert assemble(reprinted).code_and_data() == assemble(path.read_bytes()).code_and_data()
    assert optimize(reprinted, "-O0", "--reprint") == reprinted


@each_file("accepted")
def test_optimized_output_assembles(path, optimize):
    optimized = optimize(path.read_bytes(), "--verify-each")
    assemble(optimized)
    assert optimize(optimized) == optimized


def test_shortcut_reads_as_the_grammar_does(optimize):
    """parser/shortcut.re gives up at a block comment, and the grammar then reads the statement."""
    paths = [*TESTS.glob("syntax/accepted/*.ptx"), *TESTS.glob("cases/*/*.ptx")]
    code = re.compile(rb'("[^"]*"|//[^\n]*|/\*.*?\*/|^\s*#[^\n]*)|([;,])', re.DOTALL | re.MULTILINE)
    for path in paths:
        text = path.read_bytes()
        hindered = code.sub(lambda found: found[1] or b"/**/" + found[2], text)
        assert hindered != text or b";" not in text
        reprinted = optimize(hindered, "-O0", "--reprint").replace(b"/**/", b"")
        assert reprinted == optimize(text, "-O0", "--reprint").replace(b"/**/", b""), path


@each_file("tidied")
@pytest.mark.parametrize("flags", [["-O0"], ["-O0", "--reprint"], []], ids=" ".join)
def test_tidied_so_that_ptxas_accepts_it(path, flags, optimize):
    with pytest.raises(sass.AssemblyError):
        assemble(path.read_bytes())
    assert "k" in assemble(optimize(path.read_bytes(), *flags)).resources()


@each_file("rejected")
def test_refused_at_the_line_that_ptxas_names(path, run_program):
    with pytest.raises(sass.AssemblyError) as refusal:
        assemble(path.read_bytes())
    line = int(re.search(r"line (\d+)", str(refusal.value))[1])
    done = run_program("ptxopt", path)
    assert (done.returncode, done.stdout) == (1, "")
    message, quoted, caret = done.stderr.splitlines()[:3]
    assert re.match(rf"{re.escape(str(path))}:{line}:\d+: error: \w", message)
    assert path.read_text().splitlines()[line - 1] in quoted
    assert "^" in caret
