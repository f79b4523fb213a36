"""The package as pip installs it, in a fresh environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

import ptxopt
from tests.support.adoption import COPY, PROMOTED, call, environment, non_coherent_kernels
from tests.support.snapshot import clone_of_checkout
from tools import install
from tools.commands.wheel import PATCHELF
from tools.paths import CACHE, ROOT

pytestmark = [pytest.mark.own_build, pytest.mark.xdist_group("pip")]

PROGRAMS = ("ptxopt", "ptxopt-cc", "ptxopt-check", "ptxopt-ptxas")
QUICK = "setup-args=-Doptimization=0"
USE = """import sys, ptxopt
assert ptxopt.__file__.startswith(sys.prefix) and ptxopt.library_path().is_relative_to(sys.prefix)
assert ptxopt._jits.programs.wrapper().samefile(f"{sys.prefix}/bin/ptxopt-ptxas")
print(ptxopt.optimize(sys.stdin.read(), "--restrict"), end="")
"""


def outside(*folders):
    """An environment that knows nothing of the checkout, with these folders first on PATH."""
    env = environment(PATH=os.pathsep.join([*map(str, folders), os.environ["PATH"]]), CC="cc")
    hidden = ("PYTHONPATH", "PTXOPT_LIBRARY", "LD_LIBRARY_PATH")
    return {name: value for name, value in env.items() if name not in hidden}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return clone_of_checkout(tmp_path_factory)


def assert_installs(folder, *arguments):
    programs = folder / "my venv/bin"
    venv.create(programs.parent, with_pip=True, symlinks=True)
    options = {"env": outside(programs), "cwd": folder}
    call("pip", "install", *arguments, **options)

    (folder / "in.ptx").write_text(COPY)
    optimized = call("python", "-c", USE, input=COPY, **options)
    assert optimized == ptxopt.optimize(COPY, "--restrict") != COPY
    for program in PROGRAMS:
        assert (programs / program).read_bytes().startswith(b"\x7fELF")
        assert not re.search("RPATH|RUNPATH", call("objdump", "-p", programs / program))
    call("ptxopt", "--restrict", "in.ptx", "-o", "out.ptx", **options)
    assert (folder / "out.ptx").read_text() == optimized
    call("ptxopt-check", "--restrict", "in.ptx", "out.ptx", **options)
    options["env"]["PTXOPT_FLAGS"] = "--restrict --strict"
    for name, *compiler in (["ptxopt-ptxas"], ["ptxopt-cc", "nvcc", "-cubin"]):
        call(name, *compiler, "-arch=sm_90", "in.ptx", "-o", f"{name}.cubin", **options)
        assert non_coherent_kernels(folder / f"{name}.cubin") == PROMOTED
    options["env"]["XDG_CACHE_HOME"] = str(folder / "cache")
    assert '"copy"' in call("ptxopt-report", "--json", "--html=page.html", "in.ptx", **options)
    assert "in.ptx" in (folder / "page.html").read_text()


def assert_holds_only_the_package(wheel, clone):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if not re.search(r"\.dist-info/|/$", name)]
    data = f"ptxopt-{ptxopt.__version__}.data"
    sources = call("git", "ls-files", "ptxopt", cwd=clone / "python").splitlines()
    assert set(names) == {
        ".ptxopt.mesonpy.libs/libptxopt-python.so",
        *(f"{data}/scripts/{program}" for program in PROGRAMS),
        *(f"{data}/purelib/{source}" for source in sources),
    }


def test_a_wheel_from_the_sdist(clone, tmp_path):
    options = {"env": outside(install.unpacked(PATCHELF) / "bin"), "cwd": tmp_path}
    call(sys.executable, "-m", "build", "-C", QUICK, "--outdir", tmp_path, clone, **options)
    [wheel] = tmp_path.glob(f"ptxopt-{ptxopt.__version__}-py3-none-linux_*.whl")
    call(sys.executable, "-m", "auditwheel", "repair", wheel, **options)
    [repaired] = tmp_path.glob("wheelhouse/ptxopt-*-py3-none-manylinux_*.whl")
    assert_holds_only_the_package(repaired, clone)
    assert_installs(tmp_path, repaired)


@pytest.mark.heavy
def test_from_a_checkout_that_has_been_used(clone, tmp_path):
    call(sys.executable, "-m", "compileall", clone / "python")
    assert_installs(tmp_path, "--config-settings", QUICK, clone)
    [record] = tmp_path.glob("*/lib/*/site-packages/ptxopt-*.dist-info/RECORD")
    assert not re.search(r"\.pyc,sha256", record.read_text()), "only pip's own have no hash"


@pytest.mark.heavy
def test_from_git(clone, tmp_path):
    assert_installs(tmp_path, f"git+{clone.as_uri()}")


@pytest.mark.heavy
def test_dev_wheel(clone, tmp_path):
    env = {**outside(), "PTXOPT_CACHE": str(CACHE)}
    made = call(clone / "dev", "wheel", "--output", tmp_path, env=env)
    sdist, wheel = map(Path, made.splitlines())
    assert sdist.name == f"ptxopt-{ptxopt.__version__}.tar.gz"
    assert "manylinux_2_17" in wheel.name
    assert_holds_only_the_package(wheel, clone)
    assert_installs(tmp_path, wheel)


@pytest.mark.parametrize("program", ["re2c", "bison"])
def test_a_missing_generator_is_named(tmp_path, program):
    for name in {"cc", "as", "ld", "ar", "meson", "ninja", "re2c", "bison"} - {program}:
        (tmp_path / name).symlink_to(shutil.which(name))
    command = ["meson", "setup", tmp_path / "build", ROOT]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "apt-get install re2c bison" in done.stdout
