"""Make the sdist of the last commit, and from it a manylinux wheel.

The wheel is linked against conda-forge's copy of glibc 2.17, so that it runs on old systems too.
That needs micromamba.
"""

import argparse
import os
import platform
import shlex
import shutil
import sys
from pathlib import Path

from tools import build, cache, install
from tools.paths import CACHE, ROOT
from tools.process import JOBS, DevError, output_of, say

PATCHELF = "patchelf==0.19.3.0"  # auditwheel's
GLIBC = "2.17"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist/")


def _fetch_glibc(folder: Path) -> None:
    if not shutil.which("micromamba"):
        raise DevError(f"install micromamba, which fetches glibc {GLIBC}")
    package = f"sysroot_linux-{platform.machine().removeprefix('x86_')}={GLIBC}"
    say(f"downloading {package}")
    output_of(["micromamba", "create", "-y", "-p", folder / "env", "-c", "conda-forge", package])


def _compiler() -> str:
    folder = cache.made_folder(CACHE / f"glibc-{GLIBC}", _fetch_glibc)
    root = folder / f"env/{platform.machine()}-conda-linux-gnu/sysroot"
    # Without -B, Debian's GCC would still find the system's start files and libraries first.
    return shlex.join(["gcc", f"--sysroot={root}", f"-B{root}/usr/lib64"])


def run(args: argparse.Namespace) -> int:
    install.debian(*build.PACKAGES, "git")
    path = f"{install.unpacked(PATCHELF) / 'bin'}{os.pathsep}{os.environ['PATH']}"
    python = ["env", f"CC={_compiler()}", "LDFLAGS=-s", f"PATH={path}", sys.executable, "-m"]
    tag = f"manylinux_{GLIBC.replace('.', '_')}_{platform.machine()}"
    say(f"making the sdist and a wheel for {tag}")
    with cache.scratch() as made:
        output_of([*python, "build", f"-Ccompile-args=-j{JOBS}", "--outdir", made, ROOT])
        [sdist], [plain] = made.glob("*.tar.gz"), made.glob("*.whl")
        # This fails if a binary needs more than the tag allows.
        output_of([*python, "auditwheel", "repair", "--plat", tag, "--only-plat", plain], cwd=made)
        args.output.mkdir(parents=True, exist_ok=True)
        for file in (sdist, *made.glob("wheelhouse/*.whl")):
            print(shutil.copy(file, args.output))
    return 0
