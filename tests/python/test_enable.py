"""ptxopt.enable() and python -m ptxopt, as far as they need no JIT. tests/jits/ has the rest."""

import subprocess
import sys

import pytest

import ptxopt
from tests.support.adoption import call

SHOW = """import sys, neighbour, ptxopt._jits.control as control
print(__name__, sys.argv[1:], control._optimizer._request.flags)
sys.exit(7)
"""


def run_module(*arguments, cwd):
    command = [sys.executable, "-m", "ptxopt", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("-O7", "-O7"),
        ("--specialize=k", "--specialize takes"),
        ("--assume=global-pointers:k", "no-index-wrap or same-or-disjoint"),
        ("--assume=no-index-wrap:", ":NAME"),
    ],
)
def test_a_wrong_flag_changes_nothing(flag, said):
    finders = list(sys.meta_path)
    with pytest.raises(ptxopt.OptionError, match=said):
        ptxopt.enable("-O3", flag)
    assert sys.meta_path == finders


def test_it_imports_no_jit_and_leaves_nothing_behind():
    finders = list(sys.meta_path)
    ptxopt.enable("-O3")
    ptxopt.enable("--guard", "--strict")
    assert len(sys.meta_path) == len(finders) + 1
    ptxopt.disable()
    ptxopt.disable()
    assert sys.meta_path == finders
    assert not {"triton", "numba", "warp", "cupy"} & {*sys.modules}


def test_an_unrelated_module_of_the_same_name_still_imports(tmp_path):
    (tmp_path / "warp.py").write_text("speed = 9")
    code = (
        "import warnings, ptxopt; warnings.showwarning = lambda text, *_: print(text)\n"
        "ptxopt.enable(); import warp; ptxopt.enable('-O3')\n"
        "print(warp.speed, type(warp.__loader__).__name__)"
    )
    warning, result = call(sys.executable, "-c", code, cwd=tmp_path).splitlines()
    assert warning.startswith("leaving Warp alone") and result == "9 SourceFileLoader"


def test_an_empty_summary(capsys):
    ptxopt.summary()
    assert capsys.readouterr().out.startswith("No kernel was compiled")


@pytest.mark.parametrize("program", [["scripts/show.py"], ["-m", "show"]])
def test_runs_a_program_as_python_would(tmp_path, program):
    folder = tmp_path / "scripts"
    folder.mkdir()
    (folder / "show.py").write_text(SHOW)
    (folder / "neighbour.py").touch()
    cwd = folder if "-m" in program else tmp_path
    done = run_module("-O3", "--skip=k", *program, "-O0", "--help", cwd=cwd)
    assert done.stdout == "__main__ ['-O0', '--help'] ('-O3', '--skip=k')\n"
    assert done.returncode == 7


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "no program"),
        (["-O3", "-m"], "no program"),
        (["absent.py"], "no such file"),
        (["-m", "absent.too"], "no module"),
        (["--nonsense", "absent.py"], "--nonsense"),
    ],
)
def test_bad_usage(tmp_path, arguments, said):
    done = run_module(*arguments, cwd=tmp_path)
    assert done.returncode == 2 and said in done.stderr and "Traceback" not in done.stderr
