"""The tables of options, as --help shows them, against the parsers, the completion and the docs."""

import os
import re

import pytest

from tests.support.adoption import COPY, call, environment
from tools.paths import ROOT

QUESTIONS = {"--help", "--version"}
EXAMPLES = {
    "-o OUT": "-oout.ptx",
    "--passes=A,B": "--passes=dce,promote-nc",
    "--disable=A,B[:NAME]": "--disable=dce,promote-nc:k",
    "--specialize=GLOB:N[+OFFSET]=VALUE,...": "--specialize=k:0=96,1+8=40u64,block=32x4",
    "--assume=A,B": "--assume=no-index-wrap,frame-objects",
}


@pytest.fixture(scope="module")
def help_of(build):
    return lambda program: call(build / program, "--help")


def forms(text):
    """Each option of a help text, with what it takes: `--skip=GLOB`."""
    return set(re.findall(r"^  (-\w [A-Z]+|-\S+)", text, re.M))


def own_forms(text):
    """Those that come before the first heading."""
    return forms(re.split(r"^\S.*:\n(?=  -)", text, flags=re.M)[0])


def items(text):
    """The names that are listed below an option."""
    return set(re.findall(r"^ {6}(\S+)", text, re.M))


def name_of(form):
    return re.split("[= ]", form)[0]


def manual_entries(program):
    """The tags of the page's OPTIONS, without their markup."""
    page = (ROOT / f"packaging/man/{program}.1").read_text()
    section = page.split(".SH OPTIONS\n")[1].split("\n.SH ")[0]
    tags = re.findall(r"^\.TP\n(.*)", section, re.M)
    source = ".TH X 1\n.SH TAGS\n" + "".join(f".PP\n{tag}\n" for tag in tags)
    text = call("groff", "-man", "-Tascii", "-P-cbou", "-rLL=400n", input=source)
    return set(re.findall(r"^ {7}(\S.*)", text, re.M))


def documented(page):
    """What the first column of a page's table of options holds."""
    table = (ROOT / "docs" / page).read_text().split("| Option | Meaning |\n")[1].split("\n\n")[0]
    cells = re.findall(r"^\| (.*?) \| ", table, re.M)
    return {form.replace("\\|", "|") for cell in cells for form in re.findall("`(.*?)`", cell)}


def test_manual_page_of_ptxopt(help_of):
    text = help_of("ptxopt")
    assert {"-o OUT", "-O0", "--skip=GLOB"} < forms(text)
    assert manual_entries("ptxopt") == forms(text) | items(text)


@pytest.mark.parametrize("program", ["ptxopt-cc", "ptxopt-check"])
def test_manual_page_has_the_own_options(help_of, program):
    assert manual_entries(program) == own_forms(help_of(program)) > QUESTIONS


def test_manual_page_of_ptxopt_ptxas(help_of):
    assert manual_entries("ptxopt-ptxas") == own_forms(help_of("ptxopt-cc")) - QUESTIONS


def test_docs_of_ptxopt(help_of):
    text = help_of("ptxopt")
    assert documented("usage.md") == forms(text)
    [row] = re.findall(r"^\| `--assume=A,B` \|(.*)", (ROOT / "docs/usage.md").read_text(), re.M)
    assert set(re.findall("`(.*?)`", row)) == items(text)


def test_docs_of_the_wrappers(help_of):
    assert documented("integration.md") == own_forms(help_of("ptxopt-cc")) - QUESTIONS


def test_wrappers_take_all_the_options_of_the_library(help_of):
    ptxopt, launcher = help_of("ptxopt"), help_of("ptxopt-cc")
    assert forms(launcher) - own_forms(launcher) == forms(ptxopt) - own_forms(ptxopt) > {"-O0"}


def test_checker_takes_the_promises_and_no_more(help_of, run_program):
    text = help_of("ptxopt-check")
    [promises] = re.findall(r"^Promises.*?\n\n", help_of("ptxopt"), re.M | re.S)
    assert forms(text) - own_forms(text) == forms(promises)
    assert items(text) == items(promises)
    for flag in ("--stats", "--remarks=json", "--skip=k"):
        done = run_program("ptxopt-check", flag, "a.ptx", "b.ptx")
        assert done.returncode == 2
        assert f"unknown option '{flag}'" in done.stderr


def test_help_lists_the_assumptions_that_are_taken(help_of, run_program):
    listed = items(help_of("ptxopt"))
    refusal = run_program("ptxopt", "--assume=luck").stderr
    assert set(re.findall(r"\w+(?:-\w+)+", refusal.split("there are")[1])) == listed
    assert run_program("ptxopt", f"--assume={','.join(listed)}", input=COPY).returncode == 0


def examples_of(form):
    name, _, value = form.partition("=")
    if form in EXAMPLES or not value:
        return [EXAMPLES.get(form, form)]
    return [f"{name}={choice}" for choice in (value.split("|") if value.islower() else ["2"])]


@pytest.mark.parametrize("program", ["ptxopt", "ptxopt-cc", "ptxopt-check", "ptxopt-bench"])
def test_all_that_help_shows_is_taken(help_of, run_program, program):
    """The flags are read in order, so a version is printed only if all before it were taken."""
    text = help_of(program)
    assert max(len(line) for line in text.splitlines()) <= 80
    assert run_program(program, "-h").stdout == text
    shown = forms(text) - QUESTIONS - {"--list-passes"}
    flags = [example for form in shown for example in examples_of(form)]
    assert len(flags) >= 2
    assert run_program(program, *flags, "--version").stdout.startswith(f"{program} ")
    assert run_program(program, *flags, "--nonsense", "--version").returncode == 2


@pytest.mark.parametrize(
    ("program", "flag", "cause"),
    [
        ("ptxopt", "--divergent-index=para", "is param or global, not 'para'"),
        ("ptxopt", "--fallback=drop", "is keep or trap, not 'drop'"),
        ("ptxopt", "-O1", "unknown option"),
        ("ptxopt-cc", "--specialize=k:0", "'0' is none of"),
        ("ptxopt", "--stats=1", "unknown option"),
        ("ptxopt", "--statsx", "unknown option"),
        ("ptxopt", "--remarks=", "--remarks needs a value"),
        ("ptxopt-cc", "--fail-on=spills", "--fail-on is local-copy, not 'spills'"),
        ("ptxopt-cc", "--list-passes", "unknown option"),
        ("ptxopt-ptxas", "--fail-on=spills", "--fail-on is local-copy, not 'spills'"),
        ("ptxopt-check", "--trials", "--trials needs a value"),
        ("ptxopt-check", "--seed=18446744073709551616", "from 0 to 18446744073709551615"),
        ("ptxopt-bench", "--repeats=1001", "--repeats takes a number from 1 to 1000"),
        ("ptxopt-bench", "--restrict", "unknown option"),
    ],
)
def test_refusal(run_program, program, flag, cause):
    done = run_program(program, flag)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.fixture(scope="module")
def offered(build):
    def complete(line):
        ask = '. "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _ptxopt "$3"; echo "${COMPREPLY[@]}"'
        program = line.split()[0]
        script = build / "packaging" / program
        env = environment(PATH=f"{build}:{os.environ['PATH']}")
        return set(call("bash", "-c", ask, "bash", script, line, program, env=env).split())

    return complete


def words_for(shown):
    return {name_of(form) + "=" * ("=" in form) for form in shown}


@pytest.mark.parametrize("program", ["ptxopt", "ptxopt-cc", "ptxopt-check"])
def test_completion_offers_what_help_shows(help_of, offered, program):
    text = help_of(program)
    assert offered(f"{program} -") == words_for(forms(text) - {"--remarks=text|json"})
    assert offered(f"{program} --assume=") == items(text)
    for form in forms(text):
        name, _, value = form.partition("=")
        if value.islower():
            assert offered(f"{program} {name}=") == set(value.split("|"))


@pytest.mark.parametrize("line", ["ptxopt --passes=", "ptxopt-cc --disable="])
def test_completion_offers_the_passes(build, offered, line):
    listing = call(build / "ptxopt", "--list-passes")
    assert offered(line) == {entry.split()[0] for entry in listing.splitlines()}


def test_completion_of_ptxopt_ptxas_adds_to_that_of_ptxas(help_of, offered):
    own = words_for(own_forms(help_of("ptxopt-cc")) - QUESTIONS)
    assert own | {"--gpu-name"} < offered("ptxopt-ptxas --")
    assert offered("ptxopt-ptxas --fail-on=") == {"local-copy"}
