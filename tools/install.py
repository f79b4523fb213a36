"""Installs what is missing: Debian's packages on the system, NVIDIA's wheels in the cache."""

import functools
import os
import re
import shutil
import sys
import venv
from pathlib import Path

from tools import cache
from tools.paths import CACHE
from tools.process import DevError, attempt, output_of, say

# What shows that a package is there: a program on PATH or a file. Other systems need only these.
DEBIAN = {
    "bison": "bison",
    "binutils": "ar",
    "ccache": "ccache",
    "chromium": "chromium",
    "clang-14": "clang++-14",
    "clang-19": "clang++-19",
    "clang-22": "clang++-22",
    "clang-format-14": "clang-format-14",
    "clang-tidy-14": "clang-tidy-14",
    "clang-tools-22": "/usr/lib/llvm-22/bin/clang-linker-wrapper",
    "cmake": "cmake",
    "g++": "g++",
    "gcc": "gcc",
    "gcc-12-offload-nvptx": "/usr/lib/gcc/x86_64-linux-gnu/12/accel/nvptx-none",
    "git": "git",
    "groff-base": "groff",
    "libc6-dev": "/usr/include/stdio.h",
    "libclang-rt-14-dev": "/usr/lib/llvm-14/lib/clang/14.0.6/lib/linux",
    "libclc-22": "/usr/lib/clc/nvptx64--nvidiacl.bc",
    "libcriterion-dev": "/usr/include/criterion/criterion.h",
    "libeigen3-dev": "/usr/include/eigen3/Eigen/Core",
    "libpcre2-dev": "/usr/include/pcre2.h",
    "locales": "/usr/share/i18n/locales/tr_TR",
    "make": "make",
    "meson": "meson",
    "ninja-build": "ninja",
    "pkgconf": "pkg-config",
    "python3-halide": "/usr/share/doc/python3-halide",
    "re2c": "re2c",
    "sccache": "sccache",
    "shellcheck": "shellcheck",
    "time": "/usr/bin/time",
}

# Every figure is counted after ptxas 13.0, so no other release of the compiler will do.
COMPILER_RELEASE = r"release 13\.0,"
COMPILER_WHEELS = (
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cuda-nvrtc==13.0.88",
)
# Only for PTX that is newer than ptxas 13.0 reads.
NEWEST_PTX = (9, 0)
NEWER_PTXAS_WHEEL = "nvidia-cuda-nvcc==13.5.37"
JIT_WHEELS = ("nvidia-nvptxcompiler==13.0.88", "nvidia-cuda-nvrtc==13.0.88")
# These only read what ptxas wrote, so any release 13 will do.
READER_RELEASE = r"release 13\."
READER_WHEELS = ("nvidia-cuda-nvdisasm==13.2.86", "nvidia-cuda-cuobjdump==13.2.86")


def _is_there(sign: str) -> bool:
    return Path(sign).exists() if sign.startswith("/") else shutil.which(sign) is not None


def debian(*packages: str) -> None:
    """Installs those of these packages, all keys of DEBIAN, that are missing."""
    if all(_is_there(DEBIAN[package]) for package in packages):
        return
    missing = [package for package in packages if not _is_there(DEBIAN[package])]
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not all(shutil.which(program) for program in ["apt-get", *as_root]):
        raise DevError(f"install these Debian packages, or their like: {' '.join(missing)}")
    say(f"installing {' '.join(missing)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    apt += ["-o", "DPkg::Lock::Timeout=600"]
    with cache.locked("apt"):
        # One unreachable source fails the update, though the others may be all that is needed.
        attempt([*apt, "update"])
        output_of([*apt, "install", "--no-install-recommends", *missing])


def _unpack(requirements: tuple[str, ...], folder: Path) -> None:
    say(f"downloading {' '.join(requirements)}")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-cache-dir"]
    output_of([*pip, "--target", folder, *requirements])


def _folder_name(requirements: tuple[str, ...]) -> str:
    return f"{requirements[0].partition('=')[0]}-{cache.digest(*requirements)[:8]}"


def unpacked(*requirements: str) -> Path:
    """Unpacks wheels into one folder of the cache, without their dependencies."""
    folder = CACHE / "wheels" / _folder_name(requirements)
    return cache.made_folder(folder, functools.partial(_unpack, requirements))


def python_with(*requirements: str) -> Path:
    """The Python of an environment in the cache that has these wheels and no others."""

    def make(folder: Path) -> None:
        venv.create(folder, symlinks=True)
        _unpack(requirements, next(folder.glob("lib/python*/site-packages")))

    folder = CACHE / "environments" / _folder_name(requirements)
    return cache.made_folder(folder, make) / "bin" / "python"


def wheels(*requirements: str) -> Path:
    """Unpacks NVIDIA's wheels into one tree, and returns the folder that has bin/ and lib/."""
    return unpacked(*requirements) / "nvidia" / "cu13"


@functools.cache
def version_of(program: str | Path) -> str:
    return output_of([program, "--version"]).decode()


def _nvidia_program(name: str, release: str, requirements: tuple[str, ...]) -> Path:
    found = shutil.which(name)
    if found and re.search(release, version_of(found)):
        return Path(found).resolve()
    return wheels(*requirements) / "bin" / name


def _behind_script(nvcc: Path) -> Path:
    """The toolkit's own nvcc. Distributions put a script on PATH that starts it."""
    steps = attempt([nvcc, "--dryrun", "-E", "-x", "cu", os.devnull]).stderr.decode()
    here = re.search(r"^#\$ _HERE_=(.*)", steps, re.MULTILINE)
    if not here:
        raise DevError(f"{nvcc} does not say where its toolkit is:\n{steps}")
    return (Path(here[1]) / "nvcc").resolve()


@functools.cache
def nvidia(name: str) -> Path:
    """nvcc, ptxas, nvdisasm or cuobjdump: the one on PATH if its release is right."""
    if name == "nvcc":
        debian("gcc", "g++")  # Its preprocessor is the host's.
        return _behind_script(_nvidia_program(name, COMPILER_RELEASE, COMPILER_WHEELS))
    if name == "ptxas":
        return nvidia("nvcc").with_name(name)
    return _nvidia_program(name, READER_RELEASE, READER_WHEELS)


def newer_ptxas() -> Path:
    return wheels(NEWER_PTXAS_WHEEL) / "bin" / "ptxas"


def ptxas_for(ptx: bytes) -> Path:
    """ptxas 13.0, unless the module's `.version` is too new for it."""
    version = re.search(rb"^[ \t]*\.version\s+(\d+)\.(\d+)", ptx, re.MULTILINE)
    is_newer = version and (int(version[1]), int(version[2])) > NEWEST_PTX
    return newer_ptxas() if is_newer else nvidia("ptxas")


def cuda_home() -> Path:
    return nvidia("nvcc").parent.parent


def jit_home() -> Path:
    """A folder whose include/ and lib/ have NVRTC and nvPTXCompiler."""
    needed = ("lib/libnvrtc.so.13", "lib/libnvptxcompiler_static.a", "include/nvPTXCompiler.h")
    is_complete = all((cuda_home() / name).exists() for name in needed)
    return cuda_home() if is_complete else wheels(*JIT_WHEELS)


def put_nvidia_on_path() -> None:
    """Lets this process and its children run NVIDIA's programs by name."""
    for name in ("nvdisasm", "cuobjdump", "nvcc", "ptxas"):
        found = shutil.which(name)
        if not found or Path(found).resolve() != nvidia(name):
            os.environ["PATH"] = f"{nvidia(name).parent}{os.pathsep}{os.environ['PATH']}"
