"""Real PTX from other projects, made on demand into $PTXOPT_CACHE/corpus/SOURCE/."""

import functools
import json
import re
import shutil
import urllib.request
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from tools import cache, install, kernels
from tools.paths import CACHE, TESTS
from tools.process import DevError, in_parallel, output_of

FOLDER = CACHE / "corpus"
DRIVERS = TESTS / "corpus"
GCC_LIBRARIES = (
    Path("/usr/nvptx-none"),
    Path("/usr/lib/gcc/x86_64-linux-gnu/12/accel/nvptx-none"),
)
CURAND_WHEEL = "nvidia-curand==10.4.0.35"


@dataclass(frozen=True)
class Unpacked:
    """A source whose modules all come out of one step."""

    fill: Callable[[Path], object]

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        found = cache.made_folder(folder, self.fill).glob("*.ptx")
        return sorted(path for path in found if wanted(path.stem))


@dataclass(frozen=True)
class Application(Unpacked):
    """A program's modules that have kernels: those for its newest target, each text once."""

    def modules(self, folder: Path, wanted: Callable[[str], bool]) -> list[Path]:
        found = _distinct(cache.made_folder(folder, self.fill))
        return [path for path in found if wanted(path.stem)]


@functools.cache
def _distinct(folder: Path) -> list[Path]:
    by_target: dict[int, dict[str, Path]] = {}
    for path in sorted(folder.glob("*.ptx")):
        text = path.read_bytes()
        target = re.search(rb"^\.target sm_(\d+)", text, re.MULTILINE)
        if target and b".entry" in text:
            by_target.setdefault(int(target[1]), {}).setdefault(cache.digest(text), path)
    return list(by_target[max(by_target)].values())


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


def _extract_fatbins(libraries: Iterable[Path], folder: Path) -> None:
    for library in libraries:
        with cache.scratch() as extracted:
            output_of([install.nvidia("cuobjdump"), "-xptx", "all", library], cwd=extracted)
            prefix = library.name.removeprefix("lib").partition(".")[0]
            for path in extracted.iterdir():
                number = re.findall(r"\.(\d+)\.sm_", path.name)[-1]
                path.rename(folder / f"{prefix}.{number}.ptx")


def _from_wheel(requirement: str, pattern: str) -> Unpacked:
    def fill(folder: Path) -> None:
        _extract_fatbins((install.wheels(requirement) / "lib").glob(pattern), folder)

    return Unpacked(fill)


def _from_python_package(requirement: str, library: str) -> Application:
    return Application(
        lambda folder: _extract_fatbins([install.unpacked(requirement) / library], folder)
    )


def _from_conda_forge(package: str, library: str) -> Application:
    """Only the package's own file is fetched, as the solver wants a GPU's driver."""

    def fill(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise DevError(f"install micromamba, which fetches {package}")
        found = output_of(["micromamba", "search", "--json", "-c", "conda-forge", package])
        address = json.loads(found)["result"]["pkgs"][0]["url"]
        with cache.scratch() as fetched:
            urllib.request.urlretrieve(address, fetched / "package.conda")
            output_of(["micromamba", "package", "extract", "package.conda", "files"], cwd=fetched)
            _extract_fatbins([fetched / "files" / library], folder)

    return Application(fill)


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
SOURCES: dict[str, Unpacked | Compiled] = {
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

# What users build. They are large, so `all` leaves them out.
APPLICATIONS = {
    "gromacs": _from_conda_forge(
        "gromacs=2026.0=nompi_cuda_h39c90b0_1", "lib.SSE2/libgromacs.so.11.0.0"
    ),
    "xgboost": _from_python_package("xgboost==3.2.0", "xgboost/lib/libxgboost.so"),
    "llama": _from_conda_forge("llama.cpp=6800=cuda126_h9831804_0", "lib/libggml-cuda.so"),
    "lammps": _from_conda_forge(
        "lammps=2024.08.29=cuda129_py313_h61b6173_mpi_mpich_9", "lib/liblammps.so.0"
    ),
}
EVERY_SOURCE = SOURCES | APPLICATIONS

# About 200 kernels of each: light modules from each family of kernels, roughly by its share.
APPLICATION_SAMPLE = {
    "gromacs": {
        "non-bonded forces": (16, 18),
        "free energy": (4,),
        "pair lists and buffers": (2, 10, 12, 22, 24, 28, 32),
        "integration and constraints": (36, 42, 46, 50),
        "bonded forces": (54,),
        "PME": (72, 76, 78, 80),
    },
    "xgboost": {
        "data": (10, 30),
        "ranking": (16,),
        "metrics": (40,),
        "objectives": (47, 48),
        "trees": (54, 60, 63),
    },
    "llama": {
        "quantized products": (99,),
        "floating-point products": (111,),
        "attention": (63, 118),
        "copies and norms": (15, 31),
    },
    "lammps": {
        "pair forces": (1207, 1238),
        "neighbour lists": (1115,),
        "bonded forces": (1149,),
        "integration": (1176,),
    },
}

# Names for fixed parts of the corpus.
SAMPLES = {
    "sample": (
        "tensor",
        "libclc",
        "halide",
        "nvjpeg/nvjpeg.[125679]",
        "nvjpeg/nvjpeg.10",
        "gcc/libc.lib_a-str[c-l]*",
        "gcc/libgomp.t*",
        "debug/cub_scan.nvcc-lineinfo",
    ),
    # Modules in which frames are filled from parameters, and a spread of the others.
    "npp-sample": ("npp/nppicc.10", "npp/nppig.[24]", "npp/nppif.54", "npp/*.[135]0"),
    "libraries": ("nvjpeg", "curand", "cub", "thrust", "npp-sample"),
    "all": tuple(SOURCES),
    "applications": tuple(APPLICATIONS),
    "application-sample": tuple(
        f"{source}/*.{number}"
        for source, families in APPLICATION_SAMPLE.items()
        for numbers in families.values()
        for number in numbers
    ),
}

SELECTION_HELP = (
    f"a source ({', '.join(EVERY_SOURCE)}), SOURCE/GLOB for some of its modules, "
    f"or one of {', '.join(SAMPLES)}"
)


def _selected(selection: str) -> list[Path]:
    if selection in SAMPLES:
        return modules(SAMPLES[selection])
    source, _, pattern = selection.partition("/")
    if source not in EVERY_SOURCE:
        raise DevError(f"'{selection}' is not {SELECTION_HELP}")
    found = EVERY_SOURCE[source].modules(
        FOLDER / source, lambda name: fnmatch(name, pattern or "*")
    )
    if not found:
        raise DevError(f"no module of the corpus matches '{selection}'")
    return found


def modules(selections: Iterable[str]) -> list[Path]:
    """The modules that these selections name, made if need be."""
    return list(dict.fromkeys(path for each in selections for path in _selected(each)))


def name_of(module: Path) -> str:
    return f"{module.parent.name}/{module.stem}"
