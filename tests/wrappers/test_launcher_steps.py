"""The variables and options that change a compiler's steps."""

import os
import re
import shutil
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
    embedded_ptx,
    environment,
    non_coherent_kernels,
    script,
    stack_sizes,
)
from tools import install
from tools.paths import TESTS

PROGRAMS = TESTS / "programs"
CLANG_PTX = ("-S", "--cuda-device-only")


@pytest.fixture(scope="module")
def reference(optimize, tmp_path_factory):
    """The code of `copy` with its load promoted. Comparing with it saves a slow disassembly."""
    folder = tmp_path_factory.mktemp("reference")

    def code(name, ptx):
        (folder / "k.ptx").write_bytes(ptx)
        call("ptxas", "-arch=sm_90", "k.ptx", "-o", name, cwd=folder)
        return code_of(folder / name)

    promoted = code("promoted", optimize(COPY.encode(), "--restrict"))
    assert promoted != code("plain", COPY.encode())
    return promoted


def code_of(cubin):
    return call("readelf", "--hex-dump=.text.copy", cubin)


@pytest.mark.parametrize(
    "variables",
    [
        {"NVCC_APPEND_FLAGS": "-Xptxas -v"},
        {"NVCC_PREPEND_FLAGS": "-lineinfo -Xptxas=-v", "NVCC_APPEND_FLAGS": "-w"},
        {"PTXAS_FLAGS": "-v", "NVCC_CCBIN": "g++"},
    ],
)
def test_flags_from_the_environment(launch, work, ptx, variables, reference):
    assert launch(*NVCC, "-cubin", ptx, **variables).stderr.count("Compiling entry") == 1
    assert code_of(work / "k.cubin") == reference


def test_dry_run_asked_for_in_the_environment(launch, work, ptx):
    assert "#$ ptxas" in launch(*NVCC, "-cubin", ptx, NVCC_APPEND_FLAGS="--dryrun").stderr
    assert not (work / "k.cubin").exists()


@pytest.fixture
def toolkit_with_gpus(tmp_path):
    """The toolkit's bin/, on a machine that seems to have two kinds of GPU."""
    home = tmp_path / "cuda"
    script(home / "bin/__nvcc_device_query", "printf 86,90")
    for path in [*install.cuda_home().iterdir(), *(install.cuda_home() / "bin").iterdir()]:
        link = home / path.relative_to(install.cuda_home())
        if not link.exists():
            link.symlink_to(path)
    return home / "bin"


@pytest.mark.parametrize("way", ["path", "name", "script", "environment", "absolute script"])
def test_native_architecture(launch, work, ptx, toolkit_with_gpus, reference, way):
    (work / ptx).write_text((work / ptx).read_text().replace("sm_90", "sm_80"))
    command = {
        "path": [toolkit_with_gpus / "nvcc", "-arch=native"],
        "name": ["nvcc", "--gpu-architecture", "native"],
        "script": [script(work / "native", 'exec nvcc -arch=native "$@"')],
        "environment": ["nvcc"],
        "absolute script": [
            script(work / "fixed", f'exec {toolkit_with_gpus}/nvcc "$@"'),
            "-arch=native",
        ],
    }[way]
    variables = {"NVCC_APPEND_FLAGS": "-arch=native"} if way == "environment" else {}
    launch(*command, "-fatbin", ptx, PATH=f"{toolkit_with_gpus}:{os.environ['PATH']}", **variables)
    call("cuobjdump", "-xelf", "all", "k.fatbin", cwd=work)
    ampere, hopper = sorted(work.glob("*.cubin"))
    assert "sm_86" in ampere.name
    assert code_of(hopper) == reference


def test_native_program_is_run_once_and_keeps_its_status(launch, work):
    """Without a GPU nvcc takes its default architecture, by the same steps."""
    main = '#include <stdlib.h>\nint main() { return system("echo ran; touch $TMPDIR/own") + 1; }\n'
    (work / "k.cu").write_text((work / "k.cu").read_text() + main)
    libraries = f"-L{install.cuda_home() / 'lib'}"
    done = launch("nvcc", "-arch=native", libraries, "--run", "k.cu", flags="--restrict", status=1)
    assert done.stdout == "ran\n"
    assert "ptxopt" not in done.stderr
    assert NC in embedded_ptx(work / "a.out")
    (work.parent / "tmp/own").unlink()


def test_all_major_architectures_in_threads(launch, work, ptx, reference):
    (work / ptx).write_text((work / ptx).read_text().replace("sm_90", "sm_75"))
    launch("nvcc", "-arch=all-major", "-t2", "--split-compile=2", "--keep", "-fatbin", ptx)
    assert len(list(work.glob("*.cubin"))) > 3
    [hopper] = work.glob("*_90.cubin")
    assert code_of(hopper) == reference
    assert NC in embedded_ptx(work / "k.fatbin")


def test_time_table_has_each_step_once(launch, work, ptx):
    launch(*NVCC, "-cubin", ptx, "--time", "times.csv")
    assert (work / "times.csv").read_text().count(", ptxas ,") == 1


def test_time_trace_gives_ptxas_options_that_it_does_not_list(launch, work):
    launch(*NVCC, "-fatbin", "k.cu", "--fdevice-time-trace=trace")
    assert NC in embedded_ptx(work / "k.fatbin")
    assert (work / "trace.json").exists()


def test_launcher_twice(build, launch, work, ptx, reference):
    launch("--restrict", build / "ptxopt-cc", *NVCC, "-cubin", ptx, flags="--strict")
    assert code_of(work / "k.cubin") == reference


def test_script_that_is_named_nvcc_is_not_passed_over(launch, work, ptx, reference):
    script(work / "bin/nvcc", f'exec {install.nvidia("nvcc")} -arch=sm_90 "$@"')
    launch("nvcc", "-cubin", ptx, PATH=f"{work / 'bin'}:{os.environ['PATH']}")
    assert code_of(work / "k.cubin") == reference


def test_cxx_compiler_that_runs_nvcc(build, tmp_path):
    """Such a project has no CUDA language, so the launcher is that of C++."""
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(k CXX)\nadd_library(k OBJECT k.cpp)\n"
    )
    (tmp_path / "k.cpp").write_text(
        'extern "C" __global__ void copy(const int *in, int *out) { *out = *in; }\n'
    )
    wrapper = shutil.copy(PROGRAMS / "cxx_wrapper.sh", tmp_path / "nvcc_wrapper")
    # CMake is told what it would find out in half a dozen runs of nvcc.
    known = ["FORCED=ON", "ID_RUN=ON", "ID=GNU", "VERSION=12.2"]
    options = [f"-DCMAKE_CXX_COMPILER_{fact}" for fact in known]
    options += ["-DCMAKE_CXX_STANDARD_COMPUTED_DEFAULT=17", "-DCMAKE_CXX_FLAGS=-arch=sm_90 -fPIC"]
    options += ["-DCMAKE_CXX_EXTENSIONS_COMPUTED_DEFAULT=ON", f"-DCMAKE_CXX_COMPILER={wrapper}"]
    options.append(f"-DCMAKE_CXX_COMPILER_LAUNCHER={build / 'ptxopt-cc'};--restrict;--strict")
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    call("cmake", "--build", tmp_path / "build")
    folder = tmp_path / "build/CMakeFiles/k.dir"
    assert non_coherent_kernels(folder / "k.cpp.o") == PROMOTED
    assert "k.cpp" in (folder / "k.cpp.o.d").read_text()


@pytest.mark.parametrize("way", ["response file", "configuration", "override", "end of options"])
def test_ways_to_give_clang_its_options(launch, work, way):
    options = [f"--ptxas-path={install.nvidia('ptxas')}", "-Xcuda-ptxas", "-v"]
    (work / "options").write_text(" ".join(options))
    arguments = {
        "response file": ["@options"],
        "configuration": ["--config=./options"],
        "override": [],
        "end of options": [*options, "--"],
    }[way]
    override = "# " + " ".join(f"+{option}" for option in options)
    variables = {"CCC_OVERRIDE_OPTIONS": override} if way == "override" else {}
    assert "Compiling entry" in launch(*clang(), "-c", *arguments, "k.cu", **variables).stderr
    assert NC in embedded_ptx(work / "k.o")


def test_source_on_standard_input(launch, work):
    launch(*clang(), "-x", "cuda", "-", *CLANG_PTX, "-o", "k.s", input=(work / "k.cu").read_text())
    assert NC in (work / "k.s").read_text()


def test_ptx_for_a_device_or_a_pipe(launch, work):
    command = [*clang(), *CLANG_PTX, "k.cu", "-o"]
    assert "kernel copy" in launch(*command, "/dev/null", flags="--report").stderr
    os.mkfifo(work / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit((work / "pipe").read_text)
        launch(*command, "pipe")
        assert NC in received.result()


def test_optix_ir_passes_through(launch, work):
    assert launch(*NVCC, "-optix-ir", "k.cu").stderr == ""
    assert (work / "k.optixir").stat().st_size > 0


def is_store_in_loop(ptx_text):
    [loop] = re.findall(r"(?s)(\$L\w+):(.*)bra\S*\s+\1;", ptx_text)
    return "st.global" in loop[1]


@pytest.mark.parametrize(
    ("options", "stays"),
    [
        (["-arch=sm_90"], False),
        (["-arch=sm_90", "-Xptxas", "-dscm=wt"], True),
        (["-arch=compute_90", "--ptxas-options=-v,--force-store-cache,wt"], True),
    ],
)
def test_write_through_stores_stay_in_their_loop(launch, work, write_through, options, stays):
    launch("nvcc", *options, "-fatbin", write_through, "-o", "k.fatbin")
    assert is_store_in_loop(embedded_ptx(work / "k.fatbin")) == stays


@pytest.fixture
def write_through(work):
    call(*clang(), *CLANG_PTX, PROGRAMS / "write_through_stores.cu", "-o", work / "loop.ptx")
    return "loop.ptx"


def test_demands_hold_for_ptx_as_the_product(launch, work):
    (work / "options").write_text("-Xptxas -dscm=wt")
    source = PROGRAMS / "write_through_stores.cu"
    assert is_store_in_loop(launch(*NVCC, "-optf", "options", "-ptx", source, "-o", "-").stdout)


@pytest.mark.parametrize("architecture", ["sm_90", "compute_90"])
@pytest.mark.parametrize(("options", "loads"), [([], 1), (["-maxrregcount", "24"], 2)])
def test_register_limit_of_nvcc(launch, work, architecture, options, loads):
    source = TESTS / "cases/reuse-loads/registers_scarce_for_module.ptx"
    arguments = [f"-arch={architecture}", *options, "-fatbin", source, "-o", "k.fatbin"]
    launch("nvcc", *arguments, flags="--restrict --passes=reuse-loads --strict")
    assert embedded_ptx(work / "k.fatbin").count("ld.global.u32") == loads


@pytest.mark.parametrize("is_relocatable", [False, True])
def test_one_definition_in_the_ptx_of_clang(launch, work, is_relocatable):
    options = ["-fgpu-rdc"] * is_relocatable
    done = launch(*clang(), *options, *CLANG_PTX, PROGRAMS / "weak_callee.cu", "-o", "-", flags="")
    assert ("__local_depot" in done.stdout) == is_relocatable


@pytest.mark.parametrize("architecture", ["sm_90", "compute_90"])
@pytest.mark.parametrize("options", [[], ["-rdc=true"], ["-ewp"], ["-Xptxas", "-c"]])
def test_one_definition_in_embedded_ptx(launch, work, architecture, options):
    call(*clang(), *CLANG_PTX, PROGRAMS / "weak_callee.cu", "-o", work / "k.ptx")
    launch("nvcc", f"-arch={architecture}", *options, "-fatbin", "k.ptx", flags="--strict")
    assert ("__local_depot" in embedded_ptx(work / "k.fatbin")) == bool(options)
    if architecture == "sm_90" and not options:
        assert stack_sizes(work / "k.fatbin")["k"] == 0


def test_no_promise_for_relocatable_ptx_of_nvcc(launch):
    done = launch(*NVCC, "-rdc=true", "-ptx", PROGRAMS / "weak_callee.cu", "-o", "-", flags="")
    assert "__local_depot" in done.stdout


def test_guard_leaves_out_only_the_harmful_pass(launch, work):
    source = PROGRAMS / "nc_doubles_registers.cu"
    options = ["-rdc=true", "-maxrregcount=255", "-fatbin", source, "-o", "k.fatbin"]
    # Named, promote-nc does not ration the loads itself.
    flags = "--restrict --guard --report --passes=dce,promote-nc,reuse-loads"
    messages = launch(*NVCC, *options, flags=flags).stderr
    assert re.search(r"original of 'copy_components.*only promote-nc had changed it", messages)
    assert re.search(r"left promote-nc out of 'copy_and_count.*from 64 warps to 32", messages)
    assert re.findall(r"resident warps +(\d+) +(\d+)", messages) == [("64", "64")] * 2
    embedded = embedded_ptx(work / "k.fatbin")
    assert NC not in embedded
    first_loop = re.search(r"(?s)copy_and_count.*?(\$L\w+):(.*?)bra\s+\1;", embedded)[2]
    assert "ld.global" in first_loop
    assert "st.global" not in first_loop


def test_make(build, work, ptx, reference):
    (work / "Makefile").write_text("k.cubin: k.ptx\n\t$(NVCC) -arch=sm_90 -cubin $< -o $@\n")
    env = environment(PATH=f"{build}:{os.environ['PATH']}", PTXOPT_FLAGS="--restrict")
    subprocess.run(["make", "-s", "NVCC=ptxopt-cc nvcc"], cwd=work, env=env, check=True)
    assert code_of(work / "k.cubin") == reference
