"""ptxopt-cc with the real ccache and sccache: code made under one promise is not served under
another."""

import os
import shutil
import socket
import subprocess

import pytest

from tests.support.adoption import NC, NVCC, call, clang, embedded_ptx, script


@pytest.fixture
def variables(build, work, tmp_path):
    (tmp_path / "ccache.conf").touch()
    inherited = {name: value for name, value in os.environ.items() if "CCACHE_" not in name}
    return inherited | {
        "PATH": f"{build}:{os.environ['PATH']}",
        "CCACHE_DIR": str(tmp_path / "ccache"),
        "CCACHE_CONFIGPATH": str(tmp_path / "ccache.conf"),
        # The sources were written just now.
        "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
    }


@pytest.fixture
def compile_with(work, variables):
    """Returns whether the object has the promised load, and the messages."""

    def run(flags, *command, **more):
        (work / "k.o").unlink(missing_ok=True)
        env = variables | {"PTXOPT_FLAGS": flags, "TMPDIR": str(work.parent / "tmp"), **more}
        arguments = ["-c", "k.cu", "-o", "k.o", "-MD", "-MF", "k.d"]
        done = subprocess.run(
            [*command, *arguments], cwd=work, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return NC in embedded_ptx(work / "k.o"), done.stderr

    return run


def hits(variables):
    rows = dict(row.split() for row in call("ccache", "--print-stats", env=variables).splitlines())
    return int(rows["direct_cache_hit"]) + int(rows["preprocessed_cache_hit"])


def test_ccache_with_nvcc(compile_with, variables):
    for expected_hits in range(2):
        assert compile_with("--restrict --strict", "ptxopt-cc", "ccache", *NVCC) == (True, "")
        assert hits(variables) == expected_hits


def test_ccache_has_the_flags_in_its_key(compile_with, variables):
    command = ["ptxopt-cc", "ccache", *clang()]
    assert compile_with("--restrict --strict", *command) == (True, "")
    assert compile_with("--strict", *command) == (False, "")
    assert hits(variables) == 0
    assert compile_with("--restrict --strict", *command) == (True, "")
    assert hits(variables) == 1


def test_ccache_has_the_program_in_its_key(build, compile_with, variables, tmp_path):
    other = tmp_path / "another release"
    shutil.copy(build / "ptxopt-cc", other)
    compile_with("", other, "ccache", *clang())
    with other.open("ab") as file:
        file.write(b"\0")
    compile_with("", other, "ccache", *clang())
    assert hits(variables) == 0


def test_ccache_under_the_name_of_the_compiler(compile_with, variables, tmp_path):
    name, *options = clang()
    link = tmp_path / "links" / str(name).rpartition("/")[2]
    link.parent.mkdir()
    link.symlink_to(shutil.which("ccache"))
    for flags in ["--restrict", "", "--restrict"]:
        assert compile_with(flags, "ptxopt-cc", link, *options) == (bool(flags), "")
    assert hits(variables) == 1
    assert compile_with("", link, *options) == (False, "")


def test_settings_of_ccache_are_kept(compile_with, variables, work, tmp_path):
    (tmp_path / "ccache.conf").write_text(f"extra_files_to_hash = {tmp_path / 'salt'}\n")
    for salt in "aba":
        (tmp_path / "salt").write_text(salt)
        compile_with("", "ptxopt-cc", "ccache", *clang())
    assert hits(variables) == 1


@pytest.mark.parametrize(
    ("launchers", "more"),
    [
        (["ccache", "ptxopt-cc"], {}),
        (["ccache", "ptxopt-cc"], {"CCACHE_DEPEND": "1"}),
        (["ccache", "ptxopt-cc", "ccache"], {}),
        (["ccache"], {"CCACHE_PREFIX": "ptxopt-cc"}),
    ],
)
def test_ccache_in_front_stores_nothing(compile_with, variables, launchers, more):
    # ccache would take a path for a second source, and pass the command by.
    name, *options = clang()
    for flags in ["", "--restrict", ""]:
        command = [*launchers, str(name).rpartition("/")[2], *options]
        is_promised, messages = compile_with(flags, *command, **more)
        assert is_promised == bool(flags)
        assert "write 'ptxopt-cc ccache COMPILER'" in messages
    assert hits(variables) == 0


def test_ccache_in_front_of_nvcc(compile_with, variables):
    assert compile_with("--restrict", "ccache", "ptxopt-cc", *NVCC)[0]
    assert "files_in_cache\t0" in call("ccache", "--print-stats", env=variables)


def test_ptxas_wrapper_warns_of_ccache(build, compile_with):
    command = ["ccache", *clang(), f"--ptxas-path={build / 'ptxopt-ptxas'}"]
    assert "warning: ccache cannot see PTXOPT_FLAGS" in compile_with("--restrict", *command)[1]


@pytest.fixture
def sccache(variables, tmp_path):
    """A server of this test's own."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    (tmp_path / "sccache.toml").touch()
    variables["SCCACHE_SERVER_PORT"] = str(port)
    variables["SCCACHE_DIR"] = str(tmp_path / "sccache")
    variables["SCCACHE_CONF"] = str(tmp_path / "sccache.toml")
    subprocess.run(["sccache", "--start-server"], env=variables, check=True)
    yield "sccache"
    call("sccache", "--stop-server", env=variables)


def test_sccache_is_passed_by(compile_with, sccache):
    assert compile_with("--restrict --strict", "ptxopt-cc", sccache, *NVCC) == (True, "")
    for launchers in [["ptxopt-cc", sccache], [sccache, "ptxopt-cc"]]:
        for flags in ["--restrict", ""]:
            assert compile_with(flags, *launchers, *clang()) == (bool(flags), "")


def test_sccache_keeps_the_code_of_the_host(work, variables, sccache):
    (work / "host.c").write_text("int f(void) { return 0; }\n")
    for _ in range(2):
        call("ptxopt-cc", sccache, "gcc", "-c", "host.c", "-o", "host.o", cwd=work, env=variables)
    statistics = call(sccache, "--show-stats", env=variables).splitlines()
    assert ["Cache", "hits", "1"] in [line.split() for line in statistics]


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_cache_inside_a_script(compile_with, work, sccache, cache):
    name, *options = clang()
    body = f'[ "$1" = "-###" ] && exec {name} "$@"; exec {cache} {name} "$@"'
    hidden = script(work / "my-clang", body)
    assert compile_with("--restrict", "ptxopt-cc", hidden, *options) == (True, "")
    assert compile_with("", hidden, *options) == (False, "")
    assert compile_with("--restrict", "ptxopt-cc", hidden, *options) == (True, "")
