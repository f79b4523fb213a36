"""The CUDA sources of tests/kernels, and the four compilers that turn them into PTX."""

from pathlib import Path

from tools import cache, install
from tools.paths import CACHE, TESTS
from tools.process import output_of

FOLDER = TESTS / "kernels"
PRODUCERS = ("nvcc", "clang14", "clang19", "clang22")
ARCH = "sm_90"
CLANG_DEVICE_FLAGS = ("-x", "cuda", "--cuda-device-only", "-S", "-Wno-unknown-cuda-version")


def names(pattern: str = "*") -> list[str]:
    """The kernels that match a glob, without `.cu`; `**/*` takes in the subfolders."""
    sources = FOLDER.glob(f"{pattern}.cu")
    return sorted(str(source.relative_to(FOLDER).with_suffix("")) for source in sources)


def launch_file(name: str) -> Path:
    """Where a kernel's launches for a GPU are, if it has any."""
    return TESTS / "launches" / f"{name}.launch"


def launched_names() -> list[str]:
    return [name for name in names("**/*") if launch_file(name).exists()]


def clang(version: str) -> str:
    install.debian(f"clang-{version}")
    return f"clang++-{version}"


def compiler(producer: str, optimizes: bool = True) -> list[str]:
    """The command that writes PTX, less its files."""
    if producer == "nvcc":
        # nvcc's own -O is for the host, and -G would mark the PTX as `debug`.
        level = [] if optimizes else ["-Xcicc", "-O0"]
        return [str(install.nvidia("nvcc")), "-ptx", f"-arch={ARCH}", *level]
    level = ["-O2" if optimizes else "-O0"]
    headerless = ["-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_80", *level]
    return [clang(producer.removeprefix("clang")), *CLANG_DEVICE_FLAGS, *headerless]


def compiled(command: list[str], source: Path, output: Path, *headers: Path) -> Path:
    """Compiles `source` to `output`, unless that was done with the same command and text."""
    texts = [path.read_bytes() for path in (source, *headers)]
    key = cache.digest(install.version_of(command[0]), *command[1:], *texts)
    full_command = [*command, source.name, "-o", "-"]
    return cache.made_file(output, key, lambda: output_of(full_command, cwd=source.parent))


def ptx(name: str, producer: str) -> Path:
    """The PTX of one kernel from one producer."""
    output = CACHE / "kernels" / producer / f"{name}.ptx"
    return compiled(compiler(producer), FOLDER / f"{name}.cu", output, FOLDER / "prelude.h")
