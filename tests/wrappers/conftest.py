"""A small project, and ptxopt-cc run in it."""

import pytest

from tests.support.adoption import COPY, NVCC, clang, environment

SOURCE = """#include "pair.h"
extern "C" __global__ void copy(Pair p) { p.out[0] = p.in[0]; }
"""


@pytest.fixture(params=["nvcc", "clang"])
def compiler(request):
    return NVCC if request.param == "nvcc" else clang()


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    (folder / "k.cu").write_text(SOURCE)
    (folder / "pair.h").write_text(
        "struct Pair { const int *in; int *out; };\n"
        "#ifndef __NVCC__\n"
        "struct dim3 { unsigned x, y, z; };\n"
        'extern "C" int cudaLaunchKernel(void *, dim3, dim3, void **, unsigned long, void *);\n'
        "#endif\n"
    )
    (tmp_path / "tmp").mkdir()
    yield folder
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.fixture
def ptx(work):
    """A source on which nvcc is quick, since it runs no front end."""
    (work / "k.ptx").write_text(COPY)
    return "k.ptx"


@pytest.fixture
def launch(run_program, work):
    def run(*arguments, status=0, flags="--restrict --strict", input=None, **variables):
        env = environment(PTXOPT_FLAGS=flags, TMPDIR=work.parent / "tmp", **variables)
        done = run_program("ptxopt-cc", *arguments, cwd=work, env=env, input=input)
        assert status is None or done.returncode == status, done.stderr
        return done

    return run
