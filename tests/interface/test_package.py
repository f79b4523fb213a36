"""The installed programs and library, as a user outside the checkout gets them.

These make their own builds, without optimization to save time.
"""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.adoption import COPY, call, environment, non_coherent_kernels
from tests.support.snapshot import clone_of_checkout
from tools import install, kernels
from tools.paths import ROOT, TESTS

pytestmark = [pytest.mark.own_build, pytest.mark.xdist_group("package")]

PROGRAMS = ("ptxopt", "ptxopt-cc", "ptxopt-check", "ptxopt-ptxas")
QUICK = ("--buildtype=plain", "-Doptimization=0", "-Db_lto=false")
CONSUMER = """#include <ptxopt.h>
#include <stdio.h>
int main(void) { return puts(ptxopt_version()) < 0; }
"""


def build_and_install(source, prefix):
    call("meson", "setup", "build", f"--prefix={prefix}", "--libdir=lib", *QUICK, cwd=source)
    call("meson", "install", "-C", "build", cwd=source)
    return prefix


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return clone_of_checkout(tmp_path_factory)


@pytest.fixture(scope="module")
def prefix(clone, tmp_path_factory):
    return build_and_install(clone, tmp_path_factory.mktemp("prefix"))


def package_flags(prefix):
    env = environment(PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "ptxopt", env=env))
    return [*flags, f"-Wl,-rpath,{prefix / 'lib'}"]


def assert_optimizes(prefix, folder):
    source = kernels.FOLDER / "nc_member_stencil.cu"
    call(
        prefix / "bin/ptxopt-cc", "--restrict", "nvcc", "-arch=sm_90", "-cubin", source, cwd=folder
    )
    assert non_coherent_kernels(folder / "nc_member_stencil.cubin") == {("sm_90", "blur_row")}
    assert ".nc" in call(prefix / "bin/ptxopt", "--restrict", input=COPY, cwd=folder)


def test_from_a_clone(prefix, tmp_path):
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == list(PROGRAMS)
    assert [path.name for path in (prefix / "include").iterdir()] == ["ptxopt.h"]
    assert_optimizes(prefix, tmp_path)


@pytest.mark.usefixtures("prefix")
def test_from_the_tarball(clone, tmp_path):
    call("meson", "dist", "-C", "build", "--no-tests", cwd=clone)
    [tarball] = (clone / "build/meson-dist").glob("ptxopt-*.tar.xz")
    shutil.unpack_archive(tarball, tmp_path)
    source = tmp_path / tarball.name.removesuffix(".tar.xz")
    installed = build_and_install(source, tmp_path / "my prefix")
    shutil.rmtree(source)
    assert_optimizes(installed, tmp_path)


@pytest.mark.parametrize(("library", "table"), [("libptxopt.so", "-D"), ("libptxopt.a", "-g")])
def test_exports_only_what_the_header_declares(prefix, library, table):
    declared = re.findall(
        r"PTXOPT_API [^;(]*\b(ptxopt_\w+)\(", (ROOT / "include/ptxopt.h").read_text()
    )
    listing = call("nm", table, "--defined-only", prefix / "lib" / library)
    assert sorted(re.findall(r"^\w+ \w (\S+)$", listing, re.M)) == sorted(declared)


def test_library_needs_only_libc_and_neither_prints_nor_exits(prefix):
    library = prefix / "lib/libptxopt.so"
    assert re.findall(r"NEEDED +(\S+)", call("objdump", "-p", library)) == ["libc.so.6"]
    imported = set(re.findall(r" U (\w+)", call("nm", "-D", library)))
    assert "malloc" in imported
    assert imported.isdisjoint({"exit", "_exit", "stdout", "stderr", "printf", "puts", "write"})


def test_a_program_built_against_the_first_header(prefix, tmp_path):
    source = TESTS / "programs/release_0_1/user.c"
    library = [f"-L{prefix / 'lib'}", "-l:libptxopt.so.0", f"-Wl,-rpath,{prefix / 'lib'}"]
    call("gcc", source, *library, "-o", tmp_path / "user")
    printed = call(tmp_path / "user", COPY)
    assert "error at 1: nonsense\n" in printed
    assert re.search(r"^applied promote-nc in copy at [1-9]", printed, re.M)
    assert "ld.global.nc" in printed
    by_default = dict(re.findall(r"^pass (\S+) (\d)$", printed, re.M))
    first_passes = (
        "simplify-branches invert-predicates dce forward-params forward-copies promote-locals "
        "infer-spaces promote-nc fold-addresses reuse-loads"
    )
    assert {by_default[name] for name in first_passes.split()} == {"1"}
    assert by_default["select-bfe"] == "0"


def test_cmake_package_in_a_moved_prefix(prefix, tmp_path):
    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    (tmp_path / "main.cpp").write_text(CONSUMER)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(consumer CXX)\n"
        "find_package(ptxopt 99 QUIET)\nfile(WRITE too-new ${ptxopt_FOUND})\n"
        "find_package(ptxopt 0.1 REQUIRED)\nfile(WRITE launcher ${ptxopt_CC})\n"
        "foreach(kind ptxopt static)\n  add_executable(${kind} main.cpp)\n"
        "  target_link_libraries(${kind} ptxopt::${kind})\nendforeach()\n"
    )
    call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={moved}", cwd=tmp_path)
    call("cmake", "--build", "build", cwd=tmp_path)
    version = call(prefix / "bin/ptxopt", "--version").removeprefix("ptxopt ")
    assert call(tmp_path / "build/ptxopt") == call(tmp_path / "build/static") == version
    assert (tmp_path / "launcher").read_text() == str(moved / "bin/ptxopt-cc")
    assert (tmp_path / "too-new").read_text() == "0"


def test_nvrtc_example(prefix, tmp_path):
    cuda = install.jit_home()
    libraries = [f"-L{cuda / 'lib'}", "-l:libnvrtc.so.13", "-lnvptxcompiler_static", "-lm"]
    flags = ["-Wall", "-Wextra", "-Werror", f"-isystem{cuda / 'include'}", *package_flags(prefix)]
    call("gcc", ROOT / "examples/nvrtc_jit.c", *flags, *libraries, "-o", tmp_path / "jit")
    env = environment(LD_LIBRARY_PATH=cuda / "lib")
    call("./jit", "plain.cubin", cwd=tmp_path, env=env)
    call("./jit", "promised.cubin", "--restrict", cwd=tmp_path, env=env)
    assert non_coherent_kernels(tmp_path / "plain.cubin") == set()
    assert non_coherent_kernels(tmp_path / "promised.cubin") == {("sm_90", "blur")}
    # The note in a cubin has the options that it was assembled with. -c would cost registers.
    [options] = re.findall(rb"[ -~]*-arch sm_90[ -~]*", (tmp_path / "promised.cubin").read_bytes())
    assert b"-c" not in options.split()


def test_many_threads_under_tsan_in_a_foreign_locale(clone, prefix, tmp_path, awkward_locale):
    call("meson", "setup", tmp_path, clone, *QUICK, "-Db_sanitize=thread")
    call("ninja", "-C", tmp_path, "libptxopt.a")
    flags = [
        "-fsanitize=thread",
        f"-I{ROOT / 'include'}",
        f"-L{tmp_path}",
    ]
    call("gcc", TESTS / "programs/threads.c", *flags, "-lptxopt", "-o", tmp_path / "threads")
    for name in kernels.names():
        ptx = kernels.ptx(name, "clang22").read_text() + ".global .f64 scale = 1.5;\n"
        expected = call(prefix / "bin/ptxopt", "--restrict=*", "--reprint", input=ptx)
        # GCC 12's TSan cannot cope with the address randomization of newer kernels.
        assert (
            call("setarch", "-R", tmp_path / "threads", input=ptx, env=awkward_locale) == expected
        )


@pytest.mark.parametrize("program", PROGRAMS)
def test_manual_page_has_every_option(prefix, program):
    page = prefix / f"share/man/man1/{program}.1"
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", "-rLL=400n", page]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""

    def options_of(name):
        return set(re.findall(r"(?<= )--[a-z-]+", call(prefix / "bin" / name, "--help")))

    own = options_of("ptxopt-cc") - options_of("ptxopt")
    expected = own if program in ("ptxopt-cc", "ptxopt-ptxas") else options_of(program)
    assert expected and expected <= set(re.findall(r"--[a-z-]+", done.stdout))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ptxopt --re", "--relocatable --remarks --reprint --restrict --restrict="),
        ("ptxopt --passes=dce,promote-n", "dce,promote-nc"),
        ("ptxopt --assume=no", "no-index-wrap"),
        ("ptxopt-cc --disable=dc", "dce"),
        ("ptxopt-cc --guard --fail", "--fail-on="),
        ("ptxopt-cc --guard ptxopt-pt", "ptxopt-ptxas"),
        ("ptxopt-cc nvcc --gu", ""),
        ("ptxopt-check --hel", "--help"),
    ],
)
def test_bash_completion(prefix, line, expected):
    program = line.split()[0]
    completion = prefix / "share/bash-completion/completions" / program
    ask = '. "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _ptxopt "$3"; echo "${COMPREPLY[@]}"'
    env = environment(PATH=f"{prefix / 'bin'}:/usr/bin:/bin", LC_ALL="C")
    offered = call("bash", "-c", ask, "bash", completion, line, program, env=env)
    assert sorted(set(offered.split())) == expected.split()


def test_cross_build_leaves_out_only_the_completion(clone, prefix, tmp_path):
    (tmp_path / "cross.ini").write_text(
        "[binaries]\nc = 'gcc'\nar = 'ar'\nstrip = 'strip'\n"
        "[properties]\nneeds_exe_wrapper = true\n"
    )
    crossed = tmp_path / "prefix"
    flags = ["--cross-file=cross.ini", f"--prefix={crossed}", "--libdir=lib", *QUICK]
    log = call("meson", "setup", "build", clone, *flags, cwd=tmp_path)
    assert "The bash completion is left out" in log
    call("meson", "install", "-C", "build", cwd=tmp_path)

    def files(folder):
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}

    completions = {f"share/bash-completion/completions/{program}" for program in PROGRAMS}
    assert files(prefix) ^ files(crossed) == completions
