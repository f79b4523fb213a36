"""NVIDIA's and GCC's libraries, and the drivers of tests/corpus over libraries of headers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import cache, install, kernels
from tools.corpus.source import DRIVERS, Source, Unpacked, extract_fatbins
from tools.process import in_parallel, output_of

GCC_LIBRARIES = (
    Path("/usr/nvptx-none"),
    Path("/usr/lib/gcc/x86_64-linux-gnu/12/accel/nvptx-none"),
)
CURAND_WHEEL = "nvidia-curand==10.4.0.35"


@dataclass(frozen=True)
class Compiled:
    """A source of drivers from tests/corpus. Module DRIVER.VARIANT is one by one compiler."""

    names: tuple[str, ...]
    flags: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        def make(name: str) -> Path:
            driver, variant = name.split(".")
            command = [*_compiler(variant), *self.flags]
            return kernels.compiled(command, DRIVERS / f"{driver}.cu", folder / f"{name}.ptx")

        install.debian(*self.packages)
        return list(in_parallel(make, filter(wanted, self.names)))


def _compiler(variant: str) -> list[str]:
    """The command for a variant: a compiler, then its flags, each after a dash."""
    program, *words = variant.split("-")
    arch = next((word for word in words if word.startswith("sm_")), kernels.ARCH)
    flags = ["-std=c++17", *(f"-{word}" for word in words if word != arch)]
    if program == "nvcc":
        nvcc = str(install.nvidia("nvcc"))
        return [nvcc, "-ptx", f"-arch={arch}", "--expt-relaxed-constexpr", *flags]
    home = install.cuda_home()
    # clang's own CUDA headers include one of cuRAND's.
    includes = [home / "include" / "cccl", install.wheels(CURAND_WHEEL) / "include"]
    flags += [f"--cuda-path={home}", f"--cuda-gpu-arch={arch}", *(f"-I{at}" for at in includes)]
    return [kernels.clang("22"), *kernels.CLANG_DEVICE_FLAGS, "-O2", *flags]


def _from_wheel(requirement: str, pattern: str) -> Unpacked:
    def fill(folder: Path) -> None:
        extract_fatbins((install.wheels(requirement) / "lib").glob(pattern), folder)

    return Unpacked(fill)


def _fill_gcc(folder: Path) -> None:
    install.debian("binutils", "gcc-12-offload-nvptx")
    archives = [path for root in GCC_LIBRARIES for path in root.glob("*.a")]
    for archive in archives:
        with cache.scratch() as extracted:
            output_of(["ar", "x", archive], cwd=extracted)
            for member in extracted.iterdir():
                # GCC's assembler ends each member with a NUL, which ptxas refuses.
                text = member.read_bytes().replace(b"\0", b"")
                (folder / f"{archive.stem}.{member.stem}.ptx").write_bytes(text)


def _fill_libclc(folder: Path) -> None:
    install.debian("libclc-22")
    library = install.DEBIAN["libclc-22"]
    for level in ("O0", "O2"):
        command = [kernels.clang("22"), "-x", "cl", "-cl-std=CL1.2", f"-{level}", "-S"]
        command += ["--target=nvptx64--nvidiacl", "-march=sm_75"]
        command += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", library]
        output_of([*command, DRIVERS / "opencl.cl", "-o", folder / f"opencl.{level}.ptx"])


def _fill_halide(folder: Path) -> None:
    install.debian("python3-halide")
    output_of(["/usr/bin/python3", DRIVERS / "halide_pipelines.py", folder])


def _each(drivers: str, variants: str) -> tuple[str, ...]:
    return tuple(f"{each}.{variant}" for each in drivers.split() for variant in variants.split())


# Cheapest first.
SOURCES: dict[str, Source] = {
    "tensor": Compiled(("hopper.nvcc-sm_90a", "blackwell.nvcc-sm_100a")),
    "libclc": Unpacked(_fill_libclc),
    "halide": Unpacked(_fill_halide),
    "eigen": Compiled(
        _each("eigen", "nvcc-sm_75 clang22-sm_75"), ("-I/usr/include/eigen3",), ("libeigen3-dev",)
    ),
    "nvjpeg": _from_wheel("nvidia-nvjpeg==13.0.1.86", "libnvjpeg.so*"),
    "cudadevrt": _from_wheel("nvidia-cuda-runtime==13.0.96", "libcudadevrt.a"),
    "cub": Compiled(_each("cub_sort cub_scan", "nvcc clang22")),
    "thrust": Compiled(_each("thrust", "nvcc clang22")),
    "curand": _from_wheel(CURAND_WHEEL, "libcurand.so*"),
    "gcc": Unpacked(_fill_gcc),
    "debug": Compiled(
        (
            *_each("cub_scan", "nvcc-lineinfo nvcc-G clang22-O0"),
            "thrust.nvcc-G",
            "cub_sort.clang22-O0-g",
        )
    ),
    "npp": _from_wheel("nvidia-npp==13.0.1.2", "libnpp*.so*"),
    "cublas": _from_wheel("nvidia-cublas==13.1.0.3", "libcublas.so*"),
}
