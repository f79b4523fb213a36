"""ptxopt-ptxas, with the real ptxas or a script that makes it misbehave."""

import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
from itertools import product

import pytest

from tests.support.adoption import (
    COPY,
    HEADER,
    NVCC,
    PROMOTED,
    call,
    clang,
    clang_with_cuda,
    environment,
    greedy_kernel,
    module_of,
    non_coherent_kernels,
    script,
    stack_sizes,
)
from tools import install, kernels
from tools.paths import TESTS

ASSEMBLE = ("-arch=sm_90", "in.ptx", "-o", "out.cubin")
FIND_INPUT = "for word; do case $word in *.ptx) input=$word;; esac; done\n"


@pytest.fixture
def wrapper(run_program, tmp_path):
    """Runs it in a folder that has in.ptx, and checks that it leaves no temporary file."""
    (tmp_path / "in.ptx").write_text(COPY)
    (tmp_path / "tmp").mkdir()

    def run(*arguments, flags="--restrict", variables=None, **options):
        env = environment(PTXOPT_FLAGS=flags, TMPDIR=tmp_path / "tmp", **(variables or {}))
        done = run_program("ptxopt-ptxas", *arguments, cwd=tmp_path, env=env, **options)
        assert list((tmp_path / "tmp").iterdir()) == []
        return done

    return run


def fake_ptxas(tmp_path, body):
    return {"PTXOPT_PTXAS": script(tmp_path / "fake", FIND_INPUT + body)}


@pytest.mark.parametrize(
    "arguments",
    [
        ASSEMBLE,
        ("--gpu-name", "sm_90", "--output-file", "out.cubin", "-m64", "-O3", "in.ptx"),
        ("--gpu-name=sm_90", "--opt-level", "2", "-e", "copy", "in.ptx", "--output-file=out.cubin"),
        ("-arch", "sm_90", "-", "-o", "out.cubin"),
        ("-arch", "sm_90", "/dev/stdin", "-o", "out.cubin"),
        ("-optf", "options"),
    ],
)
def test_ways_to_call_ptxas(wrapper, tmp_path, arguments):
    (tmp_path / "options").write_text('-arch sm_90\n"in.ptx" -o out.cubin\n')
    done = wrapper(*arguments, input=COPY)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert non_coherent_kernels(tmp_path / "out.cubin") == PROMOTED
    assert (tmp_path / "in.ptx").read_text() == COPY


def test_names_are_not_given_to_a_shell(wrapper, tmp_path):
    name = "a b;$(touch x)`touch x`'\"*é"
    (tmp_path / "in.ptx").rename(tmp_path / f"{name}.ptx")
    assert wrapper("-arch=sm_90", f"{name}.ptx", "-o", name).returncode == 0
    assert non_coherent_kernels(tmp_path / name) == PROMOTED
    assert not (tmp_path / "x").exists()


def test_cubin_to_standard_output(wrapper, tmp_path):
    wrapper(*ASSEMBLE)
    done = wrapper("-arch=sm_90", "in.ptx", "-o", "/dev/stdout", text=False)
    assert done.stdout == (tmp_path / "out.cubin").read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ("--help",),
        (),
        ("absent.ptx",),
        ("--nonsense", *ASSEMBLE),
        ("bad.ptx",),
        ("-arch=sm_90", "mistyped.ptx"),
    ],
)
def test_answers_as_ptxas_does(wrapper, tmp_path, arguments):
    (tmp_path / "bad.ptx").write_text("nonsense")
    (tmp_path / "mistyped.ptx").write_text(COPY.replace("st.global.u32", "st.global.u64"))
    real = subprocess.run(["ptxas", *arguments], cwd=tmp_path, capture_output=True, text=True)
    done = wrapper(*arguments, flags="--restrict --strict")
    assert (done.returncode, done.stdout, done.stderr) == (
        real.returncode,
        real.stdout,
        real.stderr,
    )


@pytest.mark.parametrize(
    "options", [["-dlcm=cg"], ["--def-load-cache", "cv"], ["-flcm=cg"], ["-optf=options"], ["-g"]]
)
@pytest.mark.parametrize("flags", ["--restrict", "--restrict --passes=promote-nc"])
def test_no_nc_where_ptxas_is_asked_otherwise(wrapper, tmp_path, options, flags):
    (tmp_path / "options").write_text("-dlcm cg")
    spy = fake_ptxas(tmp_path, 'cat "$input"')
    assert wrapper(*options, *ASSEMBLE, flags=flags, variables=spy).stdout == COPY
    assert ".nc" in wrapper("-dlcm=ca", *ASSEMBLE, flags=flags, variables=spy).stdout


def test_no_load_is_reused_under_dlcm(wrapper):
    assert "reuse-loads" in wrapper(*ASSEMBLE, flags="--stats").stderr
    assert "reuse-loads" not in wrapper("-dlcm=cv", *ASSEMBLE, flags="--stats").stderr


@pytest.mark.parametrize(
    ("options", "stores"),
    [
        ([], 1),
        (["-dscm=wb"], 1),
        (["-dscm=wt"], 2),
        (["--def-store-cache", "cg"], 2),
        (["-fscm", "wt"], 2),
    ],
)
def test_stores_stay_where_ptxas_makes_them_visible(wrapper, tmp_path, options, stores):
    store = "st.global.u32 [%rd4], %r1;"
    (tmp_path / "in.ptx").write_text(COPY.replace(store, store * 2))
    spy = fake_ptxas(tmp_path, 'cat "$input"')
    assert wrapper(*options, *ASSEMBLE, variables=spy).stdout.count("st.global") == stores


@pytest.mark.parametrize(
    ("options", "is_limited"),
    [
        (["-maxrregcount=24"], True),
        (["--maxrregcount", "0x18"], True),
        (["-maxrregcount=archmin"], True),
        (["-maxrregcount=archmax"], False),
        (["-maxrregcount=24", "-maxrregcount=128"], False),
        (["-maxntid=32,32", "-minnctapersm=3"], True),
        (["-maxntid=32,4"], False),
        (["-func-maxrregcount=24", "-c"], True),
        (["-func-maxrregcount=24"], False),
    ],
)
def test_register_limit(wrapper, tmp_path, options, is_limited):
    shutil.copy(TESTS / "cases/reuse-loads/registers_scarce_for_module.ptx", tmp_path / "in.ptx")
    spy = fake_ptxas(tmp_path, 'cat "$input"')
    done = wrapper(*options, *ASSEMBLE, flags="--restrict --passes=reuse-loads", variables=spy)
    assert done.stdout.count("ld.global.u32") == 1 + is_limited


@pytest.mark.parametrize("options", [[], ["-c"], ["--compile-only"], ["-ewp"]])
def test_one_definition_unless_the_code_is_relocatable(wrapper, tmp_path, options):
    source = TESTS / "programs/weak_callee.cu"
    call(*clang(), "-S", "--cuda-device-only", source, "-o", tmp_path / "in.ptx")
    spy = fake_ptxas(tmp_path, 'cat "$input"')
    done = wrapper(*options, *ASSEMBLE, flags="", variables=spy)
    assert ("__local_depot" in done.stdout) == bool(options)


def test_nc_costs_relocatable_code_no_warps(wrapper, run_program, tmp_path):
    def registers(done):
        return int(re.search(r"Used (\d+) registers", done.stderr)[1])

    call(*NVCC, "-ptx", TESTS / "programs/bounded_layers.cu", "-o", tmp_path / "in.ptx")
    told = wrapper("-c", "-v", *ASSEMBLE)
    run_program("ptxopt", "--restrict", "in.ptx", "-o", "in.ptx", cwd=tmp_path)
    untold = wrapper("-c", "-v", *ASSEMBLE, flags="-O0")
    assert registers(told) <= 32 < registers(untold)


def test_command_as_given_is_the_last_resort(wrapper, tmp_path):
    picky = fake_ptxas(tmp_path, 'case "$*" in *-v*) exit 3;; esac; exec ptxas "$@"')
    done = wrapper("--guard", *ASSEMBLE, variables=picky)
    assert (done.returncode, (tmp_path / "out.cubin").exists()) == (0, True)
    assert "warning: ptxas failed with ptxopt" in done.stderr
    done = wrapper("--guard", "--strict", *ASSEMBLE, variables=picky)
    assert (done.returncode, (tmp_path / "out.cubin").exists()) == (1, False)


def test_debug_compile_cannot_be_checked(wrapper, tmp_path):
    done = wrapper("--fail-on=local-copy", "-g", *ASSEMBLE)
    assert (done.returncode, (tmp_path / "out.cubin").exists()) == (1, False)
    assert "cannot check a debug compile" in done.stderr


@pytest.mark.parametrize(
    "make", [os.symlink, shutil.copy, lambda to, at: script(at, f'"{to}" "$@"')]
)
def test_finds_the_real_ptxas_and_not_itself(wrapper, build, tmp_path, make):
    (tmp_path / "bin").mkdir()
    make(build / "ptxopt-ptxas", tmp_path / "bin/ptxas")
    path = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    done = wrapper(*ASSEMBLE, flags="--restrict --stats", variables=path)
    assert (done.returncode, done.stderr.count("promote-nc")) == (0, 1)
    assert non_coherent_kernels(tmp_path / "out.cubin") == PROMOTED


def test_misspelt_ptxas_is_an_error(wrapper):
    done = wrapper(*ASSEMBLE, variables={"PTXOPT_PTXAS": "absent"})
    assert done.returncode == 1
    assert "cannot find the real ptxas" in done.stderr


def limit_file_size():
    """Has the optimizer killed by a signal, as it writes its result."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


@pytest.mark.parametrize(
    ("ptx", "flags", "before_exec", "reason"),
    [
        (COPY, "--restrict", None, "ptxas refused the optimized 'in.ptx' (in.ptx: no .nc here)"),
        (COPY + "new syntax", "", None, "cannot optimize 'in.ptx': line 17: "),
        (COPY, "--restrict", limit_file_size, "File size limit exceeded"),
        (COPY, "--restrict --nonsense", None, "in PTXOPT_FLAGS: "),
    ],
    ids=["refused", "unreadable", "killed", "bad-flag"],
)
def test_falls_back_on_the_original(wrapper, tmp_path, ptx, flags, before_exec, reason):
    (tmp_path / "in.ptx").write_text(ptx)
    picky = fake_ptxas(
        tmp_path,
        'grep -qF .nc "$input" && echo "$input: no .nc here" >&2 && exit 255\n'
        'echo "$input" >out.cubin',
    )
    done = wrapper(*ASSEMBLE, flags=flags, variables=picky, preexec_fn=before_exec)
    assert (done.returncode, (tmp_path / "out.cubin").read_text()) == (0, "in.ptx\n")
    assert done.stderr.startswith("ptxopt-ptxas: warning: ")
    assert reason in done.stderr

    (tmp_path / "out.cubin").unlink()
    done = wrapper("--strict", *ASSEMBLE, flags=flags, variables=picky, preexec_fn=before_exec)
    assert done.returncode != 0
    assert done.stderr.startswith("ptxopt-ptxas: error: ")
    assert not (tmp_path / "out.cubin").exists()


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ("s/0 bytes stack/16 bytes stack/", "stack grew from 0 to 16"),
        ("s/0 bytes spill loads/8 bytes spill loads/", "spill"),
        ("s/Used [0-9]*/Used 33/", "from 64 warps to 48"),
        ("s/Used [0-9]*/Used 32/", None),
    ],
)
def test_guard_keeps_only_the_kernel_that_got_worse(wrapper, tmp_path, edit, reason):
    (tmp_path / "in.ptx").write_text(module_of("copy", "victim"))
    harmful = fake_ptxas(
        tmp_path,
        "edit=\n"
        f"""sed -n '/victim/,$p' "$input" | grep -qF .nc && edit='/for victim/,/Used/{edit}'\n"""
        'ptxas "$@" 2>&1 | sed "$edit" >&2',
    )
    done = wrapper(*ASSEMBLE, flags="--restrict --guard", variables=harmful)
    promoted = {name for _, name in non_coherent_kernels(tmp_path / "out.cubin")}
    if reason:
        assert promoted == {"copy"}
        assert re.fullmatch(rf".*kept the original of 'victim': .*{reason}.*\n", done.stderr)
    else:
        assert (promoted, done.stderr) == ({"copy", "victim"}, "")


@pytest.mark.parametrize(
    ("harm", "promoted"),
    [('! grep -q "mov.u32 %dead" "$input"', PROMOTED), ('grep -qF .nc "$input"', set())],
    ids=["callee", "module"],
)
def test_guard_holds_back_more_until_the_harm_is_gone(wrapper, tmp_path, harm, promoted):
    (tmp_path / "in.ptx").write_text(
        COPY
        + ".func callee() { .reg .b32 %dead; mov.u32 %dead, 1; ret; }\n"
        + ".entry victim() { call callee; ret; }\n"
    )
    harmful = fake_ptxas(
        tmp_path,
        f"edit=; {harm} && edit='/for victim/,/Used/s/0 bytes stack/8 bytes stack/'\n"
        'ptxas "$@" 2>&1 | sed "$edit" >&2',
    )
    done = wrapper("--guard", *ASSEMBLE, variables=harmful)
    assert "kept the original of 'victim'" in done.stderr
    assert ("whole module was kept" in done.stderr) == (not promoted)
    assert non_coherent_kernels(tmp_path / "out.cubin") == promoted


@pytest.mark.parametrize(
    ("harm", "lost"),
    [
        ("promoted", ["promote-nc"]),
        ("swept", ["dce"]),
        ("merged", ["reuse-loads"]),
        ("promoted || swept", ["promote-nc", "dce"]),
        ("promoted && swept", ["promote-nc"]),
    ],
)
def test_guard_gives_back_each_pass_that_does_no_harm(wrapper, tmp_path, harm, lost):
    store = "st.global.u32 [%rd4], %r1;"
    (tmp_path / "in.ptx").write_text(COPY.replace(store, f"{store}\n{store}\nmov.u32 %r0, 77;"))
    harmful = fake_ptxas(
        tmp_path,
        'promoted() { grep -qF .nc "$input"; }; swept() { ! grep -q 77 "$input"; }\n'
        'merged() { [ "$(grep -c st.global "$input")" = 1 ]; }\n'
        f"edit=; if {harm}; then edit='s/0 bytes stack/8 bytes stack/'; fi\n"
        'ptxas "$@" 2>&1 | sed "$edit" >&2; cat "$input"',
    )
    done = wrapper("--guard", *ASSEMBLE, variables=harmful)
    assert f"left {' and '.join(lost)} out of 'copy': its stack grew" in done.stderr
    has_run = {
        "promote-nc": ".nc" in done.stdout,
        "reuse-loads": done.stdout.count("st.global") == 1,
        "dce": "77" not in done.stdout,
    }
    assert [name for name in has_run if not has_run[name]] == lost


def test_resident_warps_follow_the_calculator_of_nvidia(wrapper, tmp_path):
    slots = {50: 64, 60: 64, 61: 64, 70: 64, 75: 32, 80: 64, 86: 48, 89: 48, 90: 64, 120: 48}
    bounds = {0: "", 1: ".reqntid 1", 64: ".maxntid 8, 4, 2", 100: ".reqntid 10, 10"}
    cases = list(product(slots, range(16, 256, 7), bounds))
    calculator = tmp_path / "occupancy"
    headers = f"-I{install.cuda_home() / 'include'}"
    call("g++", headers, TESTS / "programs/occupancy.cpp", "-o", calculator)
    asked = "".join(f"{sm} {slots[sm]} {count} {threads}\n" for sm, count, threads in cases)
    expected = call(calculator, input=asked)
    entries = (f".entry k{i}() {bounds[case[2]]} {{ ret; }}\n" for i, case in enumerate(cases))
    (tmp_path / "in.ptx").write_text(HEADER + "".join(entries))
    (tmp_path / "log").write_text(
        "".join(
            f"ptxas info    : Compiling entry function 'k{i}' for 'sm_{sm}'\n"
            f"ptxas info    : Function properties for k{i}\n"
            f"ptxas info    : Used {registers} registers\n"
            for i, (sm, registers, _) in enumerate(cases)
        )
    )
    report = wrapper("--report", *ASSEMBLE, variables=fake_ptxas(tmp_path, "cat log >&2")).stderr
    assert re.findall(r"resident warps +(\d+)", report) == expected.split()


def test_guard_against_real_register_pressure(wrapper, tmp_path):
    (tmp_path / "in.ptx").write_text(COPY + greedy_kernel())
    done = wrapper("--guard", "--report", *ASSEMBLE)
    assert re.search(r"kept the original of 'greedy': .* lower its occupancy", done.stderr)
    assert "kernel greedy (kept by --guard)" in done.stderr
    assert non_coherent_kernels(tmp_path / "out.cubin") == PROMOTED


def test_report_has_the_figures_of_ptxas(wrapper, tmp_path):
    ptx = kernels.ptx("param_functor_copy", "nvcc").read_text()
    (tmp_path / "in.ptx").write_text(ptx.replace("smooth_all", "_Z6smooth6Smoothi"))
    call("ptxas", *ASSEMBLE, cwd=tmp_path)
    [stack] = stack_sizes(tmp_path / "out.cubin").values()
    report = wrapper(*ASSEMBLE, flags="--report").stderr
    registers = re.search(r"REG:(\d+)", call("cuobjdump", "-res-usage", tmp_path / "out.cubin"))[1]
    assert report.startswith("in.ptx (sm_90): kernel smooth(Smooth, int)\n")
    assert re.search(rf"stack bytes +{stack} +0\n", report)
    assert re.search(rf"registers +\d+ +{registers}\n", report)
    assert "ptxas info" not in report
    assert "ptxas info" in wrapper("-v", *ASSEMBLE, flags="--report").stderr


@pytest.mark.parametrize(
    ("kernel", "flags", "is_rejected"),
    [
        ("param_functor_copy", "", False),
        ("param_functor_copy", "-O0", True),
        ("func_byvalue_dynamic", "-O0", True),
        ("trap_param_written", "", True),
        ("trap_param_escapes", "", True),
    ],
)
def test_fail_on_local_copy(wrapper, tmp_path, producer, kernel, flags, is_rejected):
    shutil.copy(kernels.ptx(kernel, producer), tmp_path / "in.ptx")
    done = wrapper(*ASSEMBLE, flags=f"--fail-on=local-copy {flags}")
    assert done.returncode == is_rejected
    assert ("copies a by-value parameter" in done.stderr) == is_rejected
    assert (tmp_path / "out.cubin").exists() != is_rejected


def test_a_local_array_is_not_a_copy(wrapper, tmp_path):
    (tmp_path / "in.ptx").write_text(
        HEADER + ".entry k(.param .align 8 .b8 s[16]) {\n.local .align 8 .b8 a[4096];\n"
        ".reg .b64 %rd<5>; ld.param.u64 %rd1, [s]; ld.param.u64 %rd2, [s+8];\n"
        "mov.u64 %rd3, a; add.u64 %rd4, %rd3, %rd2; st.local.u64 [%rd4], %rd2;\n"
        "ld.local.u64 %rd2, [%rd3+8]; st.global.u64 [%rd1], %rd2; ret; }\n"
    )
    assert wrapper("--fail-on=local-copy", *ASSEMBLE).returncode == 0
    assert stack_sizes(tmp_path / "out.cubin")["k"] > 0


@pytest.mark.parametrize("option", ["--version", "-V"])
def test_its_version_is_a_key_for_caches(build, option):
    def version(**variables):
        return call(build / "ptxopt-ptxas", option, env=environment(**variables))

    real, own = call("ptxas", option), call(build / "ptxopt", "--version").strip()
    assert version() == real
    assert version(TRITON_PTXAS_PATH=build / "ptxopt-ptxas") == f"{real}{own} \n"
    keyed = version(PTXOPT_FLAGS="--restrict  -O3").removeprefix(real)
    assert shlex.split(keyed) == [*own.split(), "--restrict", "-O3"]


def test_guards_with_a_ptxas_of_another_name(build, tmp_path):
    renamed = tmp_path / "ptxas-blackwell"
    renamed.symlink_to(install.nvidia("ptxas"))
    (tmp_path / "in.ptx").write_text(HEADER + greedy_kernel())
    env = environment(PTXOPT_PTXAS=renamed, PTXOPT_FLAGS="--restrict --guard")
    command = [build / "ptxopt-ptxas", *ASSEMBLE]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    [note] = done.stderr.splitlines()
    assert note.endswith("[--guard]")


def test_as_the_ptxas_of_clang(build, tmp_path):
    command = [
        *clang_with_cuda(),
        f"--ptxas-path={build / 'ptxopt-ptxas'}",
        "--cuda-gpu-arch=sm_90",
    ]
    source = kernels.FOLDER / "nc_member_stencil.cu"
    env = environment(PTXOPT_FLAGS="--restrict --strict")
    call(
        *command, "--cuda-device-only", "-nocudainc", "-c", source, "-o", tmp_path / "k.o", env=env
    )
    assert non_coherent_kernels(tmp_path / "k.o") == {("sm_90", "blur_row")}


@pytest.mark.heavy
def test_as_the_ptxas_of_triton(build, tmp_path):
    packages = install.unpacked("triton==3.9.0")

    def compiled(name, **variables):
        cubin = tmp_path / f"{name}.cubin"
        env = environment(PYTHONPATH=packages, TRITON_CACHE_DIR=tmp_path / name, **variables)
        call(sys.executable, TESTS / "programs/triton_compile.py", cubin, env=env)
        return non_coherent_kernels(cubin)

    wrapper = build / "ptxopt-ptxas"
    tools = {"TRITON_PTXAS_PATH": wrapper, "TRITON_PTXAS_BLACKWELL_PATH": wrapper}
    assert compiled("plain") == set()
    assert compiled("wrapped", PTXOPT_FLAGS="--restrict --strict", **tools) == {("sm_90a", "add")}
