"""`import ptxopt`, held to what the program does with the same input."""

import dataclasses
import json
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ptxopt
from tests.support.adoption import COPY, call, environment
from tools import kernels

MANGLED = "_ZN2ns4blurIfEEvPT_S2_"
BROKEN = COPY.replace("ret;", "bra nowhere;")


@pytest.mark.parametrize("flags", [(), ("--restrict",), ("-O0", "--reprint")])
def test_gives_what_the_program_gives(optimize, flags):
    ptx = kernels.ptx("nc_member_stencil", "clang22").read_bytes()
    expected = optimize(ptx, *flags)
    assert ptxopt.optimize(ptx, *flags) == expected
    assert ptxopt.optimize(ptx.decode(), *flags) == expected.decode()


@pytest.mark.parametrize(
    "flags", [("-O3",), ("-O3", "--fallback=trap"), ("--specialize=add_tiled:4=96,block=256",)]
)
def test_fast_paths_are_those_of_the_program(optimize, flags):
    ptx = kernels.ptx("reports/index_divide_loop", "nvcc").read_bytes()
    result = ptxopt.run(ptx, *flags, remarks=True)
    assert result.ptx == optimize(ptx, *flags) != ptxopt.optimize(ptx, "-O3", "-O2")
    assert any(each.applied and each.pass_name == "fast-paths" for each in result.remarks)


SAVED = {
    "bom": lambda ptx: b"\xef\xbb\xbf" + ptx,
    "crlf": lambda ptx: ptx.replace(b"\n", b"\r\n"),
    "cr": lambda ptx: ptx.replace(b"\n", b"\r"),
    "nul": lambda ptx: ptx + b"\0",
    "nuls": lambda ptx: ptx + b"\0\0\0",
    "latin-1": lambda ptx: b"// caf\xe9 \xff\n" + ptx,
    "utf-8": lambda ptx: "// naïve 核 🙂\n".encode() + ptx,
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(optimize, way):
    def statements(ptx):
        return [line for line in ptx.splitlines() if not line.startswith(b"//")]

    saved = SAVED[way](COPY.encode())
    output = ptxopt.optimize(saved, "--restrict")
    assert output == optimize(saved, "--restrict")
    assert statements(output) == statements(ptxopt.optimize(COPY.encode(), "--restrict"))
    text = ptxopt.optimize(saved.decode(errors="surrogateescape"), "--restrict")
    assert statements(text.encode("ascii")) == statements(output)


def test_an_error_has_its_place_and_survives_pickling():
    with pytest.raises(ptxopt.Error) as raised:
        ptxopt.optimize(BROKEN.replace("\n", "\r\n"))
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert type(error) is ptxopt.Error
        assert error.line_text == BROKEN.splitlines()[error.line - 1]
        assert error.line_text[error.column - 1 :] == "nowhere;"
        assert "'nowhere' does not exist" in error.cause
        assert str(error) == f"line {error.line}, column {error.column}: {error.cause}"


@pytest.mark.parametrize("ptx", [b"", "", b"\0", b"\x7fELF\x02\x01\0\xff", "k.ptx", "\ud800"])
def test_what_is_not_ptx_is_refused(ptx):
    with pytest.raises(ptxopt.Error) as raised:
        ptxopt.optimize(ptx)
    assert raised.value.cause and not isinstance(raised.value, ptxopt.OptionError)


@pytest.mark.parametrize(
    ("flag", "named"),
    [("--nonsense", "--nonsense"), ("--disable=né", "né"), ("--restrict\0x", "NUL")],
)
def test_a_bad_flag(flag, named):
    with pytest.raises(ptxopt.OptionError, match=named) as raised:
        ptxopt.optimize(COPY, flag)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.line) == (ptxopt.OptionError, raised.value.cause, 0)


@pytest.mark.parametrize("arguments", [(Path("k.ptx"),), (None,), (COPY, ["--restrict"])])
def test_a_wrong_type(arguments):
    with pytest.raises(TypeError, match="str"):
        ptxopt.optimize(*arguments)


def test_optimize_warns_its_caller_and_run_does_not():
    with pytest.warns(ptxopt.PtxoptWarning, match="absent") as caught:
        ptxopt.optimize(COPY, "--skip=absent")
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        [warning] = ptxopt.run(COPY, "--skip=absent").warnings
    assert str(warning) == str(caught[0].message)


def test_remarks_and_statistics_are_those_of_the_program(run_program, tmp_path):
    source = kernels.FOLDER / "nc_member_stencil.cu"
    call("nvcc", "-arch=sm_90", "-lineinfo", "-ptx", source, "-o", tmp_path / "k.ptx")
    ptx = (tmp_path / "k.ptx").read_text()

    def place(message, member):
        return ptxopt.Location(**message[member]) if member in message else None

    remarks = []
    for flags in ([], ["--restrict"]):
        done = run_program("ptxopt", "--remarks=json", "--stats", *flags, input=ptx)
        printed = json.loads(done.stderr)
        result = ptxopt.run(ptx, *flags, remarks=True)
        assert result == ptxopt.run(ptx, *flags, "--remarks") == pickle.loads(pickle.dumps(result))
        assert [
            (r.applied, r.text, r.pass_name, r.function, r.at, r.cause) for r in result.remarks
        ] == [
            (
                m["kind"] == "applied",
                m["text"],
                m["pass"],
                m["function"],
                place(m, "at"),
                place(m, "cause"),
            )
            for m in printed
            if m["kind"] != "statistic"
        ]
        assert [(s.pass_name, s.applied, s.missed) for s in result.statistics] == [
            (m["pass"], m["applied"], m["missed"]) for m in printed if m["kind"] == "statistic"
        ]
        assert ptxopt.run(ptx, *flags) == dataclasses.replace(result, remarks=())
        remarks += result.remarks
    assert {remark.applied for remark in remarks} == {False, True}
    assert any(remark.cause and remark.cause.source_file == str(source) for remark in remarks)


def test_listings(run_program):
    [listing] = ptxopt.run(COPY, "--print-ssa").listings
    assert listing == run_program("ptxopt", "--print-ssa", input=COPY).stderr


def test_demangling():
    assert ptxopt.demangle(MANGLED) == "void ns::blur<float>(float*, float*)"
    assert [ptxopt.demangle(name) for name in ("f", "_Z", "", "核")] == ["f", "_Z", "", "核"]
    ptx = COPY.replace("copy", MANGLED)
    assert ".nc" in ptxopt.optimize(ptx, "--restrict=ns::blur")
    assert ".nc" not in ptxopt.optimize(ptx, "--restrict", "--skip=ns::*")


def test_passes_and_version(run_program):
    listing = run_program("ptxopt", "--list-passes").stdout.splitlines()
    assert [found.name for found in ptxopt.passes()] == [line.split()[0] for line in listing]
    assert all(found.summary in line for found, line in zip(ptxopt.passes(), listing, strict=True))
    assert run_program("ptxopt", "--version").stdout.split() == ["ptxopt", ptxopt.__version__]


def test_threads_keep_to_their_own_flags_and_messages():
    def job(number):
        flags = ["--restrict=ns::*"] * (number % 2)
        return ptxopt.run(COPY.replace("copy", MANGLED), *flags, f"--skip=f{number}", remarks=True)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, range(400))) == [job(number) for number in range(400)]


def test_an_import_loads_no_library():
    script = "import ptxopt.report; print('imported', flush=True); ptxopt.passes()"
    env = environment(PTXOPT_LIBRARY="/absent/library.so")
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout == "imported\n"
    assert "/absent/library.so" in done.stderr
