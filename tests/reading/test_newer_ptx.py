"""PTX that is newer than ptxopt: what ptxas 13.5 accepts, and directives that nobody knows yet."""

import re
import subprocess

import pytest

from tools import install
from tools.paths import TESTS

each_file = pytest.mark.parametrize(
    "path", sorted(TESTS.glob("syntax/newer/*.ptx")), ids=lambda path: path.stem
)
HEADER = ".version 9.9\n.target sm_90\n.address_size 64\n"
KERNEL = """.visible .entry {name}(.param .u64 out) {directive}
{{
    .reg .b64 %rd;
    ld.param.u64 %rd, [out];
    {statement}
    st.u32 [%rd], 1;
    ret;
}}
"""
DIRECTIVES = [
    ".future;",
    ".future 1 2",
    '.future "a;}", b; // ;',
    ".future a,\n    b;",
    ".future (1,\n2)",
    ".future\n{\n  .nested { # } /* } */\n}",
    ".future .u32 x[2] =\n{1, 2};",
    ".visible .future .u32 x;",
]


def kernel(name="k", directive="", statement=""):
    return KERNEL.format(name=name, directive=directive, statement=statement)


@pytest.fixture(scope="module")
def assemble(tmp_path_factory):
    ptxas = install.newer_ptxas()
    source = tmp_path_factory.mktemp("newer") / "module.ptx"

    def run(ptx):
        source.write_bytes(ptx)
        subprocess.run([ptxas, "-arch=sm_100", source, "-o", "/dev/null"], check=True)

    return run


@each_file
def test_read_optimized_and_assembled(path, optimize, assemble):
    text = path.read_bytes()
    assemble(text)
    assert optimize.run(text, "-O0") == (text, "")
    assemble(optimize(text, "-O0", "--reprint"))
    optimized = optimize(text, "--verify-each")
    assert b"st.global" in optimized
    assemble(optimized)


@each_file
def test_saved_on_windows(path, optimize, assemble):
    assemble(optimize(path.read_bytes().replace(b"\n", b"\r\n")))


def test_prototype_of_a_clone_repeats_only_the_calling_convention(optimize, assemble):
    text = (TESTS / "cases/forward-copies/call_other_caller.ptx").read_text()
    text = re.sub(r"\.version \S+", ".version 9.4", text)
    text = re.sub(r"(\.func .*\))\n{", r'\1 .abi_preserve 8 .language "ptx"\n{', text)
    output = optimize(text.encode())
    assert re.search(rb"\$generic\([^)]*\) \.abi_preserve 8;", output)
    assemble(output)


@pytest.mark.parametrize("directive", DIRECTIVES)
def test_unknown_directive_between_functions_costs_nothing(directive, optimize):
    text = f"{HEADER}{directive}\n{kernel()}{directive}"
    for flags in ([], ["--reprint"]):
        output, messages = optimize.run(text.encode(), *flags)
        assert output.decode().count(directive.partition(" //")[0]) == 2
        assert (b"st.global" in output, messages) == (True, "")


@pytest.mark.parametrize("directive", DIRECTIVES)
def test_unknown_directive_in_a_body_leaves_that_function_alone(directive, optimize):
    first = kernel("first", statement=directive)
    output, remarks = optimize.run(f"{HEADER}{first}{kernel()}".encode(), "--remarks")
    assert first in output.decode()
    assert b"st.global" in output
    assert re.search(r":8:5: remark: .*left alone", remarks)


@pytest.mark.parametrize("directive", ['.future "a", 2', ".future name", ".future(1, 2.5)"])
def test_unknown_directive_in_a_header_is_kept(directive, optimize):
    output = optimize(f"{HEADER}{kernel(directive=directive)}".encode(), "--reprint").decode()
    assert directive in output
    assert "st.global" in output


def test_unknown_directive_may_call_a_private_function(optimize):
    text = (TESTS / "cases/infer-spaces/private_argument.ptx").read_bytes()
    assert b"st.shared" in optimize(text)
    assert b"st.shared" not in optimize(text + b".future fill;\n")


def test_unknown_directive_in_a_known_version_draws_a_warning(optimize):
    text = f"{HEADER.replace('9.9', '8.0')}.gloabl .u32 x;\n{kernel(statement='st.u32 [x], 2;')}"
    output, messages = optimize.run(text.encode())
    assert output == text.encode()
    assert re.search(r":4:1: warning: the directive '.gloabl' is not known", messages)


@pytest.mark.parametrize("text", [".future { a", '.future "a', ".future ( /* "])
def test_directive_with_no_end_is_refused(text, run_program):
    done = run_program("ptxopt", input=HEADER + text)
    assert (done.returncode, done.stdout) == (1, "")
    assert ":4:1: error: '.future' is no known directive, and it never ends" in done.stderr
