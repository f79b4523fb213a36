"""Check formatting and structure, and run the linters.

They are clang-format, clang-tidy, ruff, mypy and shellcheck. Paths limit the run to those files and
folders: ./dev lint ir opt/pipeline.c
"""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

from tools import build, install
from tools.paths import ROOT
from tools.process import DevError, attempt, in_parallel, output_of, say, succeeds
from tools.structure import rules
from tools.structure.tree import Tree


def _files() -> list[str]:
    """The project's files, new ones included."""
    install.debian("git")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = output_of(command, cwd=ROOT).decode().split("\0")
    return [name for name in listed if (ROOT / name).is_file()]


def _under(paths: list[Path]) -> list[str]:
    files = _files()
    chosen: set[str] = set()
    for path in paths:
        folder = path.resolve()
        found = {name for name in files if (ROOT / name).is_relative_to(folder)}
        if not found:
            raise DevError(f"{path} names no file of the project")
        chosen |= found
    return sorted(chosen)


def _clang_format(files: list[str], fix: bool) -> bool:
    install.debian("clang-format-14")
    sources = [name for name in files if name.endswith((".c", ".h"))]
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    return not sources or succeeds(["clang-format-14", *mode, *sources], cwd=ROOT)


def _clang_tidy(files: list[str], _fix: bool) -> bool:
    if not any(name.endswith(".c") for name in files):
        return True
    install.debian("clang-tidy-14")
    folder = build.plain()
    entries = json.loads((folder / "compile_commands.json").read_text())
    built = {Path(entry["directory"], entry["file"]).resolve() for entry in entries}
    sources = [name for name in files if name.endswith(".c") and ROOT / name in built]
    # The build's flags are GCC's, and the compiler has already given its own warnings.
    command = ["clang-tidy-14", "--quiet", "-p", str(folder), "--extra-arg=-w"]
    command += ["--extra-arg=-Wno-error"]
    clean = True
    for done in in_parallel(lambda name: attempt([*command, name], cwd=ROOT), sources):
        if done.returncode != 0:
            print((done.stdout or done.stderr).decode(errors="replace"), end="")
            clean = False
    return clean


def _ruff(files: list[str], fix: bool) -> bool:
    sources = [name for name in files if name.endswith(".py")]
    ruff = [sys.executable, "-m", "ruff", "--quiet"]
    steps = [["check", "--fix"], ["format"]] if fix else [["check"], ["format", "--diff"]]
    failed = [
        step for step in steps if sources and not succeeds([*ruff, *step, *sources], cwd=ROOT)
    ]
    return not failed


def _mypy(files: list[str], _fix: bool) -> bool:
    """Types cross files, so any change to Python checks all that pyproject.toml names."""
    mypy = [sys.executable, "-m", "mypy", "--no-error-summary"]
    return not any(name.endswith(".py") for name in files) or succeeds(mypy, cwd=ROOT)


def _shellcheck(files: list[str], _fix: bool) -> bool:
    install.debian("shellcheck")
    shell = re.compile(rb"#!.*\b(ba)?sh\b")
    scripts = [name for name in files if shell.match((ROOT / name).read_bytes())]
    return not scripts or succeeds(["shellcheck", *scripts], cwd=ROOT)


def _structure(files: list[str], _fix: bool) -> bool:
    """The whole tree is read. A fault is left out if it is only about other files."""
    install.debian("binutils")
    everything = _files()
    clean = True
    for fault in rules.faults(Tree.read(ROOT, everything, build.plain())):
        named = set(everything).intersection(re.findall(r"\w[\w/-]*\.\w+", fault))
        if not named or named.intersection(files):
            print(fault)
            clean = False
    return clean


LINTERS: dict[str, Callable[[list[str], bool], bool]] = {
    "clang-format": _clang_format,
    "ruff": _ruff,
    "mypy": _mypy,
    "shellcheck": _shellcheck,
    "structure": _structure,
    "clang-tidy": _clang_tidy,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    parser.add_argument("--only", action="append", choices=LINTERS, help="may be repeated")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's fixes")


def run(args: argparse.Namespace) -> int:
    files = _under(args.paths)
    failed = [name for name in args.only or LINTERS if not LINTERS[name](files, args.fix)]
    say(f"failed: {', '.join(failed)}" if failed else "the linters found nothing")
    return 1 if failed else 0
