"""ptxopt-cc, with the real nvcc, clang 22 and CMake."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.adoption import (
    COPY,
    NC,
    NVCC,
    PROMOTED,
    call,
    clang,
    clang_with_cuda,
    embedded_ptx,
    environment,
    non_coherent_kernels,
    script,
    stack_sizes,
)
from tools import install
from tools.corpus.libraries import CURAND_WHEEL
from tools.paths import ROOT


def test_sass_embedded_ptx_and_dependencies(launch, work, compiler):
    arguments = [*compiler, "-c", "my k.cu", "-o", "my k.o", "-MD", "-MF", "k.d"]
    (work / "k.cu").rename(work / "my k.cu")
    call(*arguments, cwd=work)
    dependencies = (work / "k.d").read_text()
    assert NC not in embedded_ptx(work / "my k.o")
    (work / "k.d").unlink()

    assert launch(*arguments).stderr == ""
    assert non_coherent_kernels(work / "my k.o") == PROMOTED
    assert NC in embedded_ptx(work / "my k.o")
    assert (work / "k.d").read_text() == dependencies
    assert sorted(path.name for path in work.iterdir()) == ["k.d", "my k.cu", "my k.o", "pair.h"]


def test_several_architectures_from_an_option_file(launch, work):
    (work / "options").write_text(
        "-gencode arch=compute_80,code=[sm_80,sm_86,compute_80]\n"
        "-gencode arch=compute_90,code=compute_90 --threads 2 -lineinfo\n"
    )
    launch("nvcc", "--options-file", "options", "-fatbin", "k.cu")
    assert non_coherent_kernels(work / "k.fatbin") == {("sm_80", "copy"), ("sm_86", "copy")}
    assert embedded_ptx(work / "k.fatbin").count(NC) == 2


def test_relocatable_code_links_and_runs(launch, work):
    (work / "main.cpp").write_text("int main() { return 42; }\n")
    libraries = f"-L{install.cuda_home() / 'lib'}"
    launch(*NVCC, "-rdc=true", "-c", "k.cu")
    launch(*NVCC, "-rdc=true", libraries, "k.o", "main.cpp", "-o", "program")
    assert non_coherent_kernels(work / "program") == PROMOTED
    assert subprocess.run([work / "program"], check=False).returncode == 42


def test_cubin(launch, work):
    launch(*NVCC, "-cubin", "k.cu")
    assert non_coherent_kernels(work / "k.cubin") == PROMOTED


def test_ptx_as_the_product(launch, work, compiler):
    only_ptx = ["-ptx"] if compiler == NVCC else ["-S", "--cuda-device-only"]
    launch(*compiler, *only_ptx, "k.cu", "-o", "k.ptx")
    assert NC in (work / "k.ptx").read_text()
    assert launch(*compiler, *only_ptx, "k.cu", "-o", "-").stdout == (work / "k.ptx").read_text()


def test_ptx_as_the_source_is_not_modified(launch, work):
    (work / "k.ptx").write_text(COPY)
    launch(*NVCC, "-fatbin", "k.ptx")
    assert non_coherent_kernels(work / "k.fatbin") == PROMOTED
    assert NC in embedded_ptx(work / "k.fatbin")
    assert (work / "k.ptx").read_text() == COPY


@pytest.mark.parametrize("architecture", ["sm_90", "compute_90"])
def test_no_nc_under_dlcm(launch, work, architecture):
    (work / "k.ptx").write_text(COPY)
    launch("nvcc", f"-arch={architecture}", "-Xptxas=-dlcm=cg", "-fatbin", "k.ptx")
    assert "ld.global.u32" in embedded_ptx(work / "k.fatbin")


@pytest.mark.parametrize(("flags", "note"), [(["-G"], False), (["-dlto", "-rdc=true"], True)])
def test_passes_through(launch, work, flags, note):
    done = launch(*NVCC, *flags, "-fatbin", "k.cu")
    assert ("note: with link-time optimization" in done.stderr) == note
    assert "ld.global.nc" not in embedded_ptx(work / "k.fatbin")
    assert ".entry copy" in embedded_ptx(work / "k.fatbin")


@pytest.mark.parametrize("text", ["#warning careful\n", "nonsense\n", 'asm("nonsense;");'])
def test_keeps_diagnostics_and_status(launch, work, compiler, text):
    (work / "k.cu").write_text(f"__global__ void k() {{\n{text}\n}}\n")
    device_only = (
        ["-cubin"] if compiler == NVCC else ["-c", "--cuda-device-only", "-fno-crash-diagnostics"]
    )
    command = [*compiler, *device_only, "k.cu"]
    plain = subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)
    done = launch(*command, status=plain.returncode)

    def masked(messages):
        return re.sub(r"/\S+\.(ptx|s)\b", "TEMPORARY", messages)

    assert masked(done.stderr) == masked(plain.stderr) != ""


def test_refused_output_is_not_embedded(launch, work):
    picky = 'for word; do grep -qsF .nc -- "$word" && exit 255; done; exec ptxas "$@"'
    command = [*clang(), f"--ptxas-path={script(work / 'picky', picky)}", "-c", "k.cu"]
    assert "warning: ptxas refused" in launch(*command, flags="--restrict").stderr
    assert non_coherent_kernels(work / "k.o") == set()
    assert "ld.global.b32" in embedded_ptx(work / "k.o")
    assert "error: ptxas refused" in launch(*command, status=1).stderr


def test_clang_in_parallel_is_reproducible_and_sees_no_shell(launch, work):
    name = "k $(touch x) `touch x`;'.cu"
    (work / "k.cu").rename(work / name)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: launch(*clang(), "-c", name, "-o", f"{n}.o"), range(3)))
    first = (work / "0.o").read_bytes()
    launch(*clang(), "-c", name, "-o", "0.o")
    assert (work / "0.o").read_bytes() == first
    assert [non_coherent_kernels(work / f"{n}.o") for n in range(3)] == [PROMOTED] * 3
    assert not (work / "x").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_no_temporary_files(build, work, number):
    """The host compiler says when nvcc has made its temporary files, and then waits."""
    slow = 'case "$*" in *k.cu*) echo started >&2; read -r line;; esac; exec g++ "$@"'
    command = [
        build / "ptxopt-cc",
        *NVCC,
        "-ccbin",
        script(work.parent / "g++", slow),
        "-c",
        "k.cu",
    ]
    env = environment(TMPDIR=work.parent / "tmp")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command,
        cwd=work,
        env=env,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        **pipes,
    ) as launcher:
        assert launcher.stderr.readline() == b"started\n"
        assert list((work.parent / "tmp").iterdir()) != []
        launcher.send_signal(number)
        assert launcher.wait(timeout=60) == -number
        assert list((work.parent / "tmp").iterdir()) == []


def test_script_around_nvcc(launch, work):
    (work / "k.ptx").write_text(COPY)
    arguments = ["-arch=sm_90", "-cubin", "k.ptx"]
    launch(script(work / "plain", 'exec nvcc "$@"'), *arguments)
    assert non_coherent_kernels(work / "k.cubin") == PROMOTED
    forgetful = script(work / "forgetful", 'exec env -i PATH="$PATH" nvcc "$@"')
    assert "did not run its steps through" in launch(forgetful, *arguments, flags="").stderr


def test_other_commands_and_bad_usage(launch):
    assert launch("sh", "-c", "echo hello; exit 7", status=7).stdout == "hello\n"
    launch("sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    assert "cannot run 'absent'" in launch("absent", status=127).stderr
    assert "neither nvcc nor clang" in launch("true", "k.cu", flags="").stderr
    assert "no compiler" in launch("--guard", status=2).stderr
    assert "--nonsense" in launch("--nonsense", "nvcc", status=2).stderr


def cmake_with_nvcc():
    return "cmake", install.nvidia("nvcc"), []


def cmake_with_clang():
    """Debian's CMake 3.25 tests clang on architectures that CUDA 13 no longer has."""
    program, *flags = clang_with_cuda()
    includes = [install.cuda_home() / "include/cccl", install.wheels(CURAND_WHEEL) / "include"]
    flags += ["--cuda-include-ptx=all", *(f"-isystem{folder}" for folder in includes)]
    return install.unpacked("cmake==4.1.2") / "cmake/data/bin/cmake", program, flags


@pytest.mark.parametrize("toolchain", [cmake_with_nvcc, cmake_with_clang])
def test_cmake_project_with_cub(build, tmp_path, toolchain):
    cmake, program, flags = toolchain()
    flags.append(f"-L{install.cuda_home() / 'lib'}")
    options = [f"-DCMAKE_CUDA_COMPILER={program}", f"-DCMAKE_CUDA_FLAGS={' '.join(flags)}"]
    options.append("-DCMAKE_CUDA_COMPILER_LAUNCHER=ptxopt-cc")
    env = environment(PATH=f"{build}:{os.environ['PATH']}", PTXOPT_FLAGS="--strict --report")
    folder = tmp_path / "build dir"
    call(cmake, "-S", ROOT / "examples/cmake", "-B", folder, *options, env=env)
    report = call("sh", "-c", '"$0" --build "$1" 2>&1', cmake, folder, env=env)

    assert re.search(
        r"kernel filtered_sums\(Filter, float\*\)\n(.*\n){3} +stack bytes +272 +0", report
    )
    assert stack_sizes(folder / "libfilter.a")["_Z13filtered_sums6FilterPf"] == 0
    ptx = embedded_ptx(folder / "libfilter.a")
    assert NC in ptx
    assert ".local" not in ptx
