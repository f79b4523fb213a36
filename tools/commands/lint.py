"""Check formatting and run the linters: clang-format, clang-tidy, ruff, mypy and shellcheck."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

from tools import build, install
from tools.paths import ROOT
from tools.process import attempt, in_parallel, output_of, say, succeeds


def _files() -> list[str]:
    """The project's files, new ones included."""
    install.debian("git")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = output_of(command, cwd=ROOT).decode().split("\0")
    return [name for name in listed if (ROOT / name).is_file()]


def _clang_format(fix: bool) -> bool:
    install.debian("clang-format-14")
    sources = [name for name in _files() if name.endswith((".c", ".h"))]
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    return succeeds(["clang-format-14", *mode, *sources], cwd=ROOT)


def _clang_tidy(_fix: bool) -> bool:
    install.debian("clang-tidy-14")
    folder = build.plain()
    entries = json.loads((folder / "compile_commands.json").read_text())
    built = {Path(entry["directory"], entry["file"]).resolve() for entry in entries}
    sources = [name for name in _files() if name.endswith(".c") and ROOT / name in built]
    # The build's flags are GCC's, and the compiler has already given its own warnings.
    command = ["clang-tidy-14", "--quiet", "-p", str(folder), "--extra-arg=-w"]
    command += ["--extra-arg=-Wno-error"]
    clean = True
    for done in in_parallel(lambda name: attempt([*command, name], cwd=ROOT), sources):
        if done.returncode != 0:
            print((done.stdout or done.stderr).decode(errors="replace"), end="")
            clean = False
    return clean


def _ruff(fix: bool) -> bool:
    ruff = [sys.executable, "-m", "ruff", "--quiet"]
    checked = succeeds([*ruff, "check", *(["--fix"] if fix else [])], cwd=ROOT)
    return succeeds([*ruff, "format", *([] if fix else ["--diff"])], cwd=ROOT) and checked


def _mypy(_fix: bool) -> bool:
    return succeeds([sys.executable, "-m", "mypy", "--no-error-summary"], cwd=ROOT)


def _shellcheck(_fix: bool) -> bool:
    install.debian("shellcheck")
    shell = re.compile(rb"#!.*\b(ba)?sh\b")
    scripts = [name for name in _files() if shell.match((ROOT / name).read_bytes())]
    return succeeds(["shellcheck", *scripts], cwd=ROOT)


LINTERS: dict[str, Callable[[bool], bool]] = {
    "clang-format": _clang_format,
    "ruff": _ruff,
    "mypy": _mypy,
    "shellcheck": _shellcheck,
    "clang-tidy": _clang_tidy,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=LINTERS, help="may be repeated")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's fixes")


def run(args: argparse.Namespace) -> int:
    failed = [name for name in args.only or LINTERS if not LINTERS[name](args.fix)]
    say(f"failed: {', '.join(failed)}" if failed else "the linters found nothing")
    return 1 if failed else 0
