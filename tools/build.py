"""The meson builds that ./dev keeps."""

import argparse
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools import cache, install
from tools.paths import BUILD, ROOT
from tools.process import JOBS, output_of, say

PACKAGES = ("gcc", "g++", "libc6-dev", "meson", "ninja-build", "pkgconf", "re2c", "bison")

# A sanitizer's own exit status, 1, would pass for "bad input".
SANITIZER_ENVIRONMENT = {
    "ASAN_OPTIONS": "abort_on_error=1",
    "UBSAN_OPTIONS": "halt_on_error=1:abort_on_error=1:print_stacktrace=1",
}


def _built(folder: Path, options: list[str], targets: tuple[str, ...], cc: str = "") -> Path:
    install.debian(*PACKAGES, "libcriterion-dev", "libpcre2-dev")
    say(f"building in {folder}")
    if not (folder / "build.ninja").exists():
        compiler = ["env", f"CC={cc}"] if cc else []
        output_of([*compiler, "meson", "setup", "--werror", *options, folder, ROOT])
    output_of(["ninja", "-C", folder, "-j", str(JOBS), *targets])
    return folder


def plain(*targets: str) -> Path:
    """Brings $PTXOPT_BUILD, or build/, up to date: these targets, or all."""
    return _built(BUILD, [], targets)


def sanitized(*targets: str) -> Path:
    options = ["-Db_sanitize=address,undefined", "-Doptimization=1", "-Ddebug=true"]
    options += ["-Db_lto=false", "-Db_ndebug=false", "-Dc_args=-fno-sanitize-recover=all"]
    return _built(ROOT / "build-sanitize", options, targets)


def for_libfuzzer(*targets: str) -> Path:
    install.debian("clang-14", "libclang-rt-14-dev")
    options = ["-Db_sanitize=address,undefined", "-Doptimization=1", "-Db_lundef=false"]
    options += ["-Db_lto=false", "-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all"]
    return _built(ROOT / "build-libfuzzer", [*options, "--warnlevel=0"], targets, "clang-14")


def release(*targets: str) -> Path:
    return _built(ROOT / "build-release", ["--buildtype=release"], targets)


@contextmanager
def frozen(make: Callable[..., Path], *programs: str) -> Iterator[Path]:
    """A copy of freshly built programs, so that one can go on working during a long run."""
    built = make(*programs)
    with cache.scratch() as folder:
        for program in programs:
            shutil.copy(built / program, folder)
        yield folder


def add_sanitize_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sanitize", action="store_true", help="use a build with ASan and UBSan, build-sanitize/"
    )
