"""Fixtures for every test. The programs come from $PTXOPT_BUILD, or build/.

nvcc, ptxas, nvdisasm and cuobjdump are on PATH. `tools.kernels.ptx(name, producer)` gives a test
kernel's PTX and `tools.sass.assemble(ptx)` what ptxas makes of it, both from the cache.
"""

import os
import subprocess

import pytest

from tools import cache, install, kernels
from tools.checker import Checker
from tools.optimizer import Optimizer
from tools.paths import BUILD, CACHE


def pytest_configure():
    install.put_nvidia_on_path()


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    assert (BUILD / "build.ninja").exists(), f"{BUILD} is not a build; run ./dev test"
    return BUILD


@pytest.fixture(scope="session")
def run_program(build):
    """Runs a built program, with output as text: run_program("ptxopt", "-O0", input=text)."""

    def run(name, *arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 120, **options}
        return subprocess.run([build / name, *arguments], check=False, **options)

    return run


@pytest.fixture(scope="session")
def optimize(build):
    """optimize(ptx, *flags) is ptxopt's output, as bytes; a refusal fails the test."""
    return Optimizer(build)


@pytest.fixture(scope="session")
def compare(build):
    """compare(before, after, *flags) has ptxopt-check's verdict and report."""
    return Checker(build)


@pytest.fixture(params=kernels.PRODUCERS)
def producer(request):
    """Repeats a test for each of the four producers."""
    return request.param


@pytest.fixture(scope="session")
def awkward_locale():
    """An environment in Turkish, which has a decimal comma and its own capital of `i`."""
    install.debian("locales")
    name = "tr_TR.ISO-8859-9"

    def define(folder):
        subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / name], check=True)

    folder = cache.made_folder(CACHE / "locales", define)
    return {**os.environ, "LOCPATH": str(folder), "LC_ALL": name}


@pytest.fixture(scope="session")
def is_sanitized(build):
    return b"__asan_init" in (build / "ptxopt").read_bytes()
