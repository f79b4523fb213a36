"""What ptxopt-cc adds may fail, or be stopped. The build goes on, or no output is left."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.adoption import NVCC, call, clang, environment, script
from tools import install

CLANG_PTX = ("-S", "--cuda-device-only")

HOSTILE_SCRIPTS = {
    "refuses the dry run": 'case "$*" in *--dryrun*) exit 3;; esac',
    "hides the listing": "exec 2>/dev/null",
    "ignores the dry run": '[ "$1" = --dryrun ] && shift',
    "refuses the environment": '[ -z "$NVCC_PREPEND_FLAGS" ] || exit 3',
    "replaces the environment": "export NVCC_PREPEND_FLAGS=-w",
    "breaks a stand-in": "unset PTXOPT_INTERNAL_FATBINARY",
}


@pytest.mark.parametrize("hostility", HOSTILE_SCRIPTS)
def test_falls_back_on_the_command_as_given(launch, work, ptx, hostility):
    nvcc = script(work / "my-nvcc", f'{HOSTILE_SCRIPTS[hostility]}\nexec nvcc "$@"')
    command = [nvcc, "-arch=sm_90", "-fatbin", ptx, "-o", "k.fatbin"]
    call(*command, cwd=work)
    expected = (work / "k.fatbin").read_bytes()
    (work / "k.fatbin").unlink()

    assert "ptxopt-cc: warning: " in launch(*command, flags="--restrict").stderr
    assert (work / "k.fatbin").read_bytes() == expected
    for flags in ["--strict", "--fail-on=local-copy"]:
        (work / "k.fatbin").unlink(missing_ok=True)
        assert launch(*command, flags=flags, status=None).returncode > 0
        assert not (work / "k.fatbin").exists()


def test_strict_failure_removes_an_output_that_was_not_named(launch, work, ptx):
    nvcc = script(work / "my-nvcc", 'NVCC_PREPEND_FLAGS= exec nvcc "$@"')
    assert "did not run its steps" in launch(nvcc, "-arch=sm_90", "-cubin", ptx, status=1).stderr
    assert not (work / "k.cubin").exists()


@pytest.mark.parametrize("arguments", [["-c", "bad.cu"], ["--nonsense", "-c", "k.cu"]])
def test_error_of_the_user_is_shown_once_and_spoils_nothing(launch, work, compiler, arguments):
    (work / "bad.cu").write_text("#error mistake\n")
    plain = subprocess.run([*compiler, *arguments], cwd=work, capture_output=True, text=True)
    done = launch(*compiler, *arguments, flags="", status=plain.returncode)
    assert done.stderr == plain.stderr != ""


def test_bad_command_under_strict_loses_no_file(launch, work, compiler):
    assert "nonsense" in launch(*compiler, "--nonsense", "-o", "k.cu", status=1).stderr
    assert (work / "k.cu").exists()


def test_standard_input_is_not_compiled_twice(launch, work, compiler):
    """A second run would find it empty, and succeed."""
    language = "cu" if compiler == NVCC else "cuda"
    arguments = ["-x", language, "-c", "-", "-o", "k.o"]
    launch(*compiler, *arguments, input="#error mistake\n", flags="", status=1)
    assert not (work / "k.o").exists()


def test_option_file_that_is_a_pipe_is_left_to_the_compiler(launch, work):
    done = launch(*clang(), "@/dev/stdin", input="-c k.cu", flags="--restrict")
    assert "warning: an option file is a pipe" in done.stderr
    assert (work / "k.o").exists()


def test_another_launcher_draws_the_right_order(launch, work, ptx):
    done = launch("env", *NVCC, "-cubin", ptx, flags="")
    assert "put ptxopt-cc right before the compiler" in done.stderr
    assert (work / "k.cubin").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["-G", "-c"],
        ["-G", "-ptx"],
        ["-dlto", "-dc"],
        ["-gencode", "arch=compute_80,code=lto_80", "-dc"],
        ["-optix-ir"],
    ],
)
def test_check_that_nvcc_cannot_run_fails(launch, work, options):
    done = launch(*NVCC, *options, "k.cu", "-o", "out", flags="--fail-on=local-copy", status=1)
    assert "error: cannot check" in done.stderr
    assert not (work / "out").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["-O0", "-g", "-c"],
        ["-O0", "-g", *CLANG_PTX],
        ["-fgpu-rdc", "-foffload-lto", "--cuda-device-only", "-c"],
        ["-emit-llvm", *CLANG_PTX],
        ["--ptxas-path=/bin/false", *CLANG_PTX],
    ],
)
def test_check_that_clang_cannot_run_fails(launch, work, options):
    command = [*clang(), *options, "k.cu", "-o", "out"]
    launch(*command, flags="")
    assert "cannot check" in launch(*command, flags="--fail-on=local-copy", status=1).stderr
    assert not (work / "out").exists()


def test_check_does_not_concern_commands_without_device_code(launch, work):
    (work / "host.cpp").write_text("int f() { return 0; }\n")
    launch(*NVCC, "-dlto", "-E", "k.cu", flags="--fail-on=local-copy")
    launch(*NVCC, "-G", "-c", "host.cpp", flags="--fail-on=local-copy")
    assert (work / "host.o").exists()


def test_failed_compile_leaves_no_unoptimized_ptx(launch, work):
    (work / "bad.cu").write_text("#error mistake\n")
    launch(*clang(), *CLANG_PTX, "k.cu", "bad.cu", flags="", status=1)
    assert list(work.glob("*.s")) == []


def test_crash_report_of_clang_stays(launch, work):
    (work / "k.cu").write_text("#pragma clang __debug crash\n")
    done = launch(*clang(), *CLANG_PTX, "k.cu", status=1, LLVM_DISABLE_SYMBOLIZATION=1)
    [reproducer] = re.findall(r"diagnostic msg: (\S+\.sh)", done.stderr)
    assert "-cc1" in Path(reproducer).read_text()
    shutil.rmtree(Path(reproducer).parent)


def interrupt(build, work, command, number):
    """Signals the launcher once something says that it has started, and waits for all of them."""
    env = environment(PTXOPT_FLAGS="--restrict", TMPDIR=work.parent / "tmp")
    os.mkfifo(work / "started")
    with subprocess.Popen(
        [build / "ptxopt-cc", *command],
        cwd=work,
        env=env,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL),
    ) as launcher, (work / "started").open() as started:  # fmt: skip
        launcher.send_signal(number)
        assert launcher.wait(timeout=60) == -number
        launcher.stdin.close()
        started.read()


WAIT = "exec 3>started; read -r line"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_while_ptx_is_optimized_leaves_none(build, work, number):
    ptxas = f"--ptxas-path={script(work / 'slow', WAIT)}"
    interrupt(build, work, [*clang(), ptxas, *CLANG_PTX, "k.cu", "-o", "k.ptx"], number)
    assert not (work / "k.ptx").exists()
    if number == signal.SIGKILL:
        shutil.rmtree(next((work.parent / "tmp").iterdir()))


@pytest.mark.parametrize(
    "body",
    [f'nvcc "$@"; {WAIT}', f"({WAIT}; echo late >k.ptx); true"],
    ids=["written already", "written by a step that outlives nvcc"],
)
def test_signal_while_nvcc_makes_ptx_leaves_none(build, work, body):
    nvcc = script(work / "my-nvcc", f'[ "$1" = --dryrun ] && exec nvcc "$@"\n{body}')
    interrupt(build, work, [nvcc, "-ptx", "k.cu"], signal.SIGTERM)
    assert not (work / "k.ptx").exists()


def test_signal_leaves_no_unchecked_cubin(build, work):
    slow = script(work / "slow", f'{install.nvidia("ptxas")} "$@"; {WAIT}')
    command = [*clang(), f"--ptxas-path={slow}", "--cuda-device-only", "-c", "k.cu", "-o", "k.o"]
    interrupt(build, work, ["--guard", *command], signal.SIGTERM)
    assert not (work / "k.o").exists()


def test_strict_failure_in_a_step_removes_the_old_object(launch, work):
    picky = 'for word; do grep -qsF .nc -- "$word" && exit 255; done; exec ptxas "$@"'
    command = [*clang(), f"--ptxas-path={script(work / 'picky', picky)}", "-c", "k.cu"]
    launch(*command, flags="--restrict")
    assert (work / "k.o").exists()
    launch(*command, status=1)
    assert not (work / "k.o").exists()
