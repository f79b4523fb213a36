"""Generated kernels through the producers and the host's compiler, with the results cached."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tools import cache, install, kernels
from tools.cuda_generator import sources
from tools.cuda_generator.kernel import Kernel
from tools.process import output_of

# The guard of the header that nvcc includes in every source, which takes it half a second.
NO_NVCC_HEADERS = "-D__CUDA_RUNTIME_H__"


@dataclass(frozen=True)
class Build:
    producer: str
    level: str

    def __str__(self) -> str:
        return f"{self.producer} -{self.level}"

    @property
    def command(self) -> list[str]:
        headers = [NO_NVCC_HEADERS] if self.producer == "nvcc" else []
        return [*kernels.compiler(self.producer, self.level != "O0"), *headers, "-w"]


BUILDS = tuple(Build(producer, level) for producer in kernels.PRODUCERS for level in ("O0", "O2"))


def _remembered(command: list[str], source: str, make: Callable[[], bytes]) -> bytes:
    key = cache.digest(install.version_of(command[0]), *command[1:], source)
    path = cache.entry("generated-cuda", key)
    if not path.exists():
        cache.write(path, zlib.compress(make(), 1))
    return zlib.decompress(path.read_bytes())


def compiled(source: str, build: Build) -> bytes:
    def compile_it() -> bytes:
        with cache.scratch() as folder:
            (folder / "k.cu").write_text(source)
            return output_of([*build.command, "k.cu", "-o", "-"], cwd=folder)

    return _remembered(build.command, source, compile_it)


def ptx(batch: Sequence[Kernel], build: Build) -> bytes:
    return compiled(sources.device_source(batch), build)


def host_output(source: str, *flags: str) -> str:
    """What a program of C++ prints."""
    command = [kernels.clang("14"), "-w", *flags]

    def run_it() -> bytes:
        with cache.scratch() as folder:
            (folder / "k.cpp").write_text(source)
            output_of([*command, "k.cpp", "-o", "k"], cwd=folder)
            return output_of([folder / "k"])

    return _remembered(command, source, run_it).decode()


def host_results(batch: Sequence[Kernel], *flags: str) -> dict[int, bytes]:
    """By seed, what the kernel's buffers hold after it has run on the host."""
    lines = host_output(sources.host_source(batch), *flags).split()
    return {k.seed: bytes.fromhex(line) for k, line in zip(batch, lines, strict=True)}
