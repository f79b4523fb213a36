"""The ptxopt program: its command line, its files and its messages."""

import json
import os
import pty
import re
import resource
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.adoption import COPY, HEADER, call, environment, module_of
from tools import kernels
from tools.paths import TESTS

PROMOTED = COPY.replace("ld.global.u32", "ld.global.nc.u32")
BROKEN = COPY.replace("\tret;", "\tbra nowhere;")


@pytest.fixture
def ptxopt(run_program, tmp_path):
    (tmp_path / "in.ptx").write_text(COPY)
    return lambda *arguments, **options: run_program("ptxopt", *arguments, cwd=tmp_path, **options)


def words(text):
    return text.split()


@pytest.mark.parametrize("arguments", [[], ["-"], ["in.ptx"], ["--", "in.ptx"], ["-o", "-"]])
def test_streams_are_the_default(ptxopt, arguments):
    done = ptxopt("--restrict", *arguments, input=COPY)
    assert (done.returncode, words(done.stdout), done.stderr) == (0, words(PROMOTED), "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--nonsense"], "--nonsense"),
        (["--passes=dce,nonsense"], "nonsense"),
        (["--disable=dce:"], "function's name"),
        (["--assume=nonsense"], "nonsense"),
        (["--remarks=xml"], "'text' or 'json'"),
        (["in.ptx", "other.ptx"], "more than one input"),
        (["-o", "a", "-o", "b"], "more than one output"),
        (["in.ptx", "-o"], "-o needs a file name"),
    ],
)
def test_bad_usage(ptxopt, arguments, cause):
    done = ptxopt(*arguments, input=COPY)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_listings(ptxopt):
    assert re.fullmatch(r"ptxopt \d+\.\d+\.\d+\n", ptxopt("--version").stdout)
    assert ptxopt("--help").stdout.startswith("Usage: ptxopt")
    names = [line.split()[0] for line in ptxopt("--list-passes").stdout.splitlines()]
    assert "promote-nc" in names
    assert ptxopt(f"--passes={','.join(names)}", "in.ptx").returncode == 0


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "Is a directory")])
def test_unreadable_input(ptxopt, name, cause):
    done = ptxopt(name, env=environment(LC_ALL="C"))
    assert done.returncode == 1
    assert f"cannot read '{name}': {cause}" in done.stderr


def test_input_over_2_gib_is_refused(ptxopt, tmp_path):
    os.truncate(tmp_path / "in.ptx", 2**31 + 1)
    done = ptxopt("in.ptx")
    assert (done.returncode, done.stdout) == (1, "")
    assert "2 GiB" in done.stderr


@pytest.mark.parametrize("size", [2**16 - 1, 2**16, 2**16 + 1, 2**18])
def test_sizes_at_page_and_buffer_edges(ptxopt, tmp_path, size):
    text = (COPY + "//").ljust(size, "x")
    (tmp_path / "in.ptx").write_text(text)
    assert ptxopt("-O0", "in.ptx").stdout == text
    assert ptxopt("-O0", input=text).stdout == text


def test_output_may_be_the_input_and_keeps_its_mode(ptxopt, tmp_path):
    (tmp_path / "in.ptx").chmod(0o640)
    assert ptxopt("--restrict", "in.ptx", "-o", "in.ptx").returncode == 0
    assert words((tmp_path / "in.ptx").read_text()) == words(PROMOTED)
    assert stat.S_IMODE((tmp_path / "in.ptx").stat().st_mode) == 0o640
    assert [path.name for path in tmp_path.iterdir()] == ["in.ptx"]


def test_new_output_follows_the_umask(ptxopt, tmp_path):
    ptxopt("in.ptx", "-oout.ptx", umask=0o027)
    assert stat.S_IMODE((tmp_path / "out.ptx").stat().st_mode) == 0o640


@pytest.mark.parametrize("dangling", [False, True])
def test_output_through_a_link(ptxopt, tmp_path, dangling):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/link").symlink_to("target")
    if not dangling:
        (tmp_path / "sub/target").write_text("old")
    assert ptxopt("-O0", "in.ptx", "-o", "sub/link").returncode == 0
    assert (tmp_path / "sub/link").is_symlink()
    assert (tmp_path / "sub/target").read_text() == COPY


def test_output_to_a_fifo(ptxopt, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(call, "cat", tmp_path / "fifo", timeout=60)
        assert ptxopt("-O0", "in.ptx", "-o", "fifo").returncode == 0
    assert received.result() == COPY
    assert (tmp_path / "fifo").is_fifo()


def test_dev_stdout_may_be_appended_to(ptxopt, tmp_path):
    (tmp_path / "log").write_text("old\n")
    with (tmp_path / "log").open("a") as log:
        ptxopt("-O0", "in.ptx", "-o", "/dev/stdout", capture_output=False, stdout=log)
    assert (tmp_path / "log").read_text() == "old\n" + COPY


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(("text", "before_exec"), [(BROKEN, None), (COPY, limit_file_size)])
def test_failure_leaves_the_old_output(ptxopt, tmp_path, text, before_exec):
    (tmp_path / "out.ptx").write_text("old")
    done = ptxopt("-o", "out.ptx", input=text, preexec_fn=before_exec)
    assert done.returncode == 1
    assert "error: " in done.stderr
    assert (tmp_path / "out.ptx").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.ptx", "out.ptx"]


@pytest.mark.parametrize("arguments", [["in.ptx"], ["in.ptx", "-o", "/dev/full"], ["--help"]])
def test_full_disk(ptxopt, arguments):
    with Path("/dev/full").open("w") as full:
        done = ptxopt(*arguments, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert "No space left on device" in done.stderr


def test_closed_pipe(ptxopt):
    reader, writer = os.pipe()
    os.close(reader)
    done = ptxopt("in.ptx", capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 1
    assert "Broken pipe" in done.stderr


@pytest.mark.parametrize(
    ("line", "shown", "caret"),
    [
        ("\tbra nowhere;", "\tbra nowhere;", "\t    ^"),
        ("/* é */ bra nowhere;\r", "/* é */ bra nowhere;", " " * 12 + "^"),
        ("/*\x1b*/ bra nowhere;", "/*?*/ bra nowhere;", " " * 10 + "^"),
    ],
)
def test_error_shows_the_line_and_a_caret(ptxopt, line, shown, caret):
    done = ptxopt(input=f"{HEADER}.entry k() {{\n{line}\n}}\n")
    assert (done.returncode, done.stdout) == (1, "")
    message, *excerpt = done.stderr.splitlines()
    assert re.fullmatch(r"<stdin>:5:\d+: error: .*nowhere.*", message)
    assert excerpt == [shown, caret]


def test_error_on_a_very_long_line_shows_a_window(ptxopt):
    half = "1, " * 78000
    done = ptxopt(input=f"{HEADER}.global .b8 table[] = {{{half}; {half}1}};\n")
    message, shown, caret = done.stderr.splitlines()
    assert message.startswith(f"<stdin>:4:{len(half) + 24}: error: ")
    assert len(shown) < 200
    assert shown[caret.index("^")] == ";"


def test_remarks_point_into_the_cuda_source(ptxopt):
    source = kernels.FOLDER / "nc_member_stencil.cu"
    ptx = call("nvcc", "-ptx", "-arch=sm_90", "-lineinfo", source, "-o", "-")
    remarks = ptxopt("--restrict", "--remarks", input=ptx).stderr
    assert "<stdin>: In function 'blur_row':\n" in remarks
    assert re.search(rf"^{re.escape(str(source))}:6:\d+: remark: .*\[promote-nc\]$", remarks, re.M)


def test_missed_remark_names_its_cause(ptxopt):
    remarks = ptxopt("--remarks", "in.ptx").stderr
    assert re.search(r"^in.ptx:13:2: remark: missed: .*\nin.ptx:14:2: note: ", remarks, re.M)


def test_stats(ptxopt):
    table = ptxopt("--restrict", "--stats", "in.ptx").stderr
    assert re.match(r"pass +applied +missed\n", table)
    assert re.search(r"^promote-nc +1 +0$", table, re.M)


def test_json_is_valid_whatever_the_names_hold(ptxopt, tmp_path):
    name = b'q"\\\n\x01\xc3\xa9\xff\xed\xa0\x80.ptx'
    text = module_of("_Z4copyPiS_").replace("\tld.global", "\t.loc 1 7 3\n\tld.global")
    (tmp_path / os.fsdecode(name)).write_text(text + '.file 1 "C:\\dir\\é\t.cu"\n')
    done = ptxopt("--remarks=json", "--restrict", "--stats", "--skip=absent", name, text=False)
    messages = json.loads(done.stderr.decode())
    assert {"applied", "statistic", "warning"} <= {message["kind"] for message in messages}
    [remark] = [m for m in messages if (m["kind"], m.get("pass")) == ("applied", "promote-nc")]
    assert remark["file"] == name.decode(errors="replace")
    assert (remark["function"], remark["demangled"]) == ("_Z4copyPiS_", "copy(int*, int*)")
    assert remark["at"]["source_file"] == "C:\\dir\\é\t.cu"
    assert (remark["at"]["source_line"], remark["at"]["source_column"]) == (7, 3)


def test_json_also_when_there_is_nothing_or_an_error(ptxopt):
    assert json.loads(ptxopt("--remarks=json", "-O0", "in.ptx").stderr) == []
    for done in (ptxopt("--remarks=json", "absent"), ptxopt("--remarks=json", input=BROKEN)):
        assert [message["kind"] for message in json.loads(done.stderr)] == ["error"]


@pytest.mark.parametrize(
    ("term", "no_color", "is_coloured"),
    [("xterm", "", True), ("xterm", "1", False), ("dumb", "", False)],
)
def test_colour_on_a_terminal_only(ptxopt, term, no_color, is_coloured):
    env = environment(TERM=term, NO_COLOR=no_color)
    screen, terminal = pty.openpty()
    ptxopt(input=BROKEN, capture_output=False, stderr=terminal, env=env)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert (b"\x1b[" in shown) == is_coloured
    assert "\x1b" not in ptxopt(input=BROKEN, env=env).stderr


@pytest.mark.parametrize(
    "glob",
    ["_ZN2ns4copyIiEEvPT_S2_", "ns::copy", "ns::copy<int>", "ns::*", "*copy<int>(int*, int*)"],
)
def test_globs_match_demangled_names(ptxopt, glob):
    text = module_of("_ZN2ns4copyIiEEvPT_S2_", "plain")
    for flags, expected in [
        ([f"--restrict={glob}"], [1, 0]),
        (["--restrict", f"--skip={glob}"], [0, 1]),
    ]:
        done = ptxopt(*flags, input=text)
        assert done.stderr == ""
        assert [body.count(".nc") for body in done.stdout.split(".entry")[1:]] == expected


@pytest.mark.parametrize("flag", ["--restrict=absent*", "--skip=absent*"])
def test_glob_that_matches_nothing_warns(ptxopt, flag):
    done = ptxopt(flag, "in.ptx")
    assert (done.returncode, done.stdout) == (0, COPY)
    assert re.search(r"warning: .*absent\*", done.stderr)


def test_promises_in_the_source(ptxopt, producer):
    source = TESTS / "programs/promises.cu"
    ptx = call(*kernels.compiler(producer), f"-I{kernels.FOLDER}", source, "-o", "-")

    def bodies(*flags):
        parts = re.split(r"\.entry (\w+)", ptxopt(*flags, input=ptx).stdout)
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    original, default = bodies("-O0"), bodies()
    assumed = bodies("--restrict", "--assume=no-index-wrap")
    assert [name for name, body in default.items() if ".nc" in body] == ["promised"]
    assert ".nc" in assumed["silent"]
    assert assumed["skipped"] == original["skipped"]
    assert default["unwrapped"].count("mul.wide") == 1 < default["wrapping"].count("mul.wide")
