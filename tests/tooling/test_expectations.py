"""The program that runs the cases can fail in each way, shown with a stand-in for ptxopt."""

import subprocess

import pytest

from tests.support.adoption import environment, script
from tools import expectations

CASE = "// Why.\n// keep: kept\n// never: gone\n// remark: said\n// unchanged\nkept\n"
SOUND = "cat; echo said >&2"
CHANGING = "sed s/^old/kept/"
TWIN = "// Why.\n// keep: kept\nold\n"


@pytest.fixture
def complaints(build, tmp_path):
    """What a run on these files prints, or None if it passes."""

    def run(files, ptxopt=SOUND, options=()):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        env = environment(PTXOPT=script(tmp_path / "ptxopt", ptxopt))
        command = expectations.command(build, [], *options)
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.stderr if done.returncode else None

    return run


@pytest.mark.parametrize(
    ("text", "ptxopt", "complaint"),
    [
        (CASE, "echo said >&2; echo '/* kept */ // kept'", "unmet: keep kept"),
        (CASE, "echo said >&2; echo kept gone", "unmet: never gone"),
        (CASE, "cat", "unmet: remark said"),
        (CASE, "echo said >&2; echo kept", "unmet: unchanged"),
        (CASE, f"{SOUND}; exit 1", "ended with status 1"),
        (CASE, f"{SOUND}; kill -9 $$", "ended by signal 9"),
        ("// Why.\n// keep: kept\nkept", "cat; echo", "a second run changes"),
        ("// Why.\n// never: (\n", SOUND, "the pattern '('"),
        (f"{CASE}// nevre: that\n", SOUND, "unknown directive: nevre"),
        (f"{CASE}// check: differ\n", SOUND, "takes 'inconclusive'"),
        ("// Why.\n// flags: -O0\n", SOUND, "expects nothing"),
        ("// unchanged\n// unchanged\n", SOUND, "must say why"),
    ],
)
def test_a_case_fails(complaints, text, ptxopt, complaint):
    printed = complaints({"cases/pass/one.ptx": text}, ptxopt)
    assert complaint in printed
    assert "[FAIL] cases/pass::one.ptx" in printed


def test_both_runs_get_the_flags(complaints, tmp_path):
    files = {"cases/pass/one.ptx": f"{CASE}// flags: -a -b\n// flags: -c\n"}
    assert complaints(files, f'{SOUND}; echo "$*" >>flags') is None
    runs = ["--verify-each --remarks -a -b -c", "--verify-each -a -b -c"]
    assert (tmp_path / "flags").read_text().splitlines() == runs


def test_a_filter_chooses_by_path(complaints):
    files = {"cases/pass/good.ptx": CASE, "cases/pass/bad.ptx": TWIN}
    assert complaints(files, options=["--filter=cases/pass/good*"]) is None
    assert "unmet" in complaints(files, options=["--filter=cases/pass/bad*"])


def test_no_case_is_a_failure(complaints):
    assert "name some cases" in complaints({})


def test_a_trap_needs_a_twin_that_needs_a_rewrite(complaints):
    assert "twins/one.ptx is missing" in complaints({"traps/one.ptx": TWIN}, CHANGING)
    assert complaints({"traps/twins/one.ptx": TWIN}, CHANGING) is None
    idle = TWIN.replace("old", "kept")
    assert "nothing is rewritten" in complaints({"traps/twins/one.ptx": idle}, CHANGING)
    assert "../two.ptx is missing" in complaints({"traps/twins/two.ptx": TWIN}, CHANGING)
