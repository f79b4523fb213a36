"""ptxopt-report, run as a user would on each kind of input."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import pytest

from tests.support.adoption import COPY, greedy_kernel
from tools import install, kernels, sass
from tools.paths import TESTS

pytestmark = pytest.mark.xdist_group("report")

BLUR = "_ZN5image4blurILi4EEEv3Row"
KERNELS = {BLUR, "scale_in_place", "divide", "scatter"}
SOURCE = TESTS / "programs/surveyed.cu"


def nvcc(folder, *arguments):
    subprocess.run([install.nvidia("nvcc"), *arguments], cwd=folder, check=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One source in every form. The binaries hold it for two targets."""
    folder = tmp_path_factory.mktemp("built")
    both = [f"-gencode=arch=compute_{sm},code=compute_{sm}" for sm in (80, 90)]
    nvcc(folder, "-ptx", "-arch=sm_90", SOURCE, "-o", "k.ptx")
    nvcc(folder, "-c", "-Xcompiler=-fPIC", *both, SOURCE, "-o", "k.o")
    nvcc(folder, "-c", "-gencode=arch=compute_90,code=sm_90", SOURCE, "-o", "sass.o")
    (folder / "main.c").write_text("int main(void) { return 0; }\n")
    for command in (
        "ar rc libk.a k.o",
        "gcc -shared k.o -o libk.so",
        "gcc main.c -o plain",
        "gcc main.c k.o -Wl,--unresolved-symbols=ignore-all -o program",
    ):
        subprocess.run(command.split(), cwd=folder, check=True)
    with zipfile.ZipFile(folder / "k-1.0-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(folder / "libk.so", "k/lib/libk.so")
        wheel.writestr("k/__init__.py", "")
    return folder


@pytest.fixture(scope="module")
def report(built, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")

    def run(*arguments, status=0, **variables):
        environment = {"PTXOPT_CACHE": str(cache)}
        done = subprocess.run(
            [sys.executable, "-m", "ptxopt.report", *arguments],
            cwd=built,
            env=os.environ | environment | {"COLUMNS": "120"} | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def records(report):
    def run(*arguments, **variables):
        lines = list(map(json.loads, report("--json", *arguments, **variables).stdout.splitlines()))
        assert len({line["kernel"] for line in lines}) == len(lines)
        return {line["kernel"]: line for line in lines}

    return run


@pytest.mark.parametrize(
    "name", ["k.ptx", "k.o", "libk.a", "libk.so", "program", "k-1.0-py3-none-any.whl"]
)
def test_every_kind_of_input_gives_the_newest_targets_kernels(records, name):
    found = records("--restrict", name)
    assert set(found) == KERNELS
    assert {record["arch"] for record in found.values()} == {"sm_90"}
    assert (found[BLUR]["before"]["loads"], found[BLUR]["after"]["loads"]) == (24, 9)
    assert found[BLUR]["demangled"] == "void image::blur<4>(Row)"


def test_a_folders_identical_modules_count_once(records, built, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("k.o", "libk.so", "sass.o", "plain", "main.c"):
        shutil.copy(built / name, tmp_path / "deep")
    assert set(records(tmp_path)) == KERNELS


def test_a_kernel_that_two_modules_share_counts_once(records, built, tmp_path):
    text = (built / "k.ptx").read_text()
    (tmp_path / "a.ptx").write_text(text)
    (tmp_path / "b.ptx").write_text(text.replace("scatter", "spread"))
    assert set(records(tmp_path)) == KERNELS | {"spread"}


def test_arch_chooses_the_ptx_that_the_gpu_would_run(records, tmp_path):
    found = records("k.o", "--arch=sm_86", f"--save={tmp_path}")
    assert {record["arch"] for record in found.values()} == {"sm_86"}
    assert ".target sm_80" in next(tmp_path.glob("*.before.ptx")).read_text()


def test_counts_are_those_of_the_hot_code(records, built):
    listing = sass.assemble((built / "k.ptx").read_bytes(), "sm_90").listing()
    code = listing.split(".section\t.text.divide")[1].split(".section")[0]
    hot, slow = re.split(r"^\$__internal.*:$", code, maxsplit=1, flags=re.MULTILINE)
    before = records("k.ptx")["divide"]["before"]
    assert before["instructions"] == len(re.findall(r"/\*[0-9a-f]{4}\*/ +(?! |NOP)", hot))
    assert "RET" in slow
    assert 4 <= before["loop"] <= 12


def test_the_summary_comes_first_and_fits_a_screen(report):
    text = report("--restrict", "k.ptx").stdout
    summary, _, rest = text.partition("Gain most")
    assert len(summary.splitlines()) <= 16
    assert "counts, not times" in summary
    assert re.search(r"Kernels +4\b", summary)
    assert re.search(r"shorter by a tenth or more +1\b", summary)
    assert re.search(r"Loads saved +15\b", summary)
    assert re.search(r"void image::blur<4>\(Row\) +-\d+\.\d% +\d+ > \d+", rest)


def test_a_flag_is_suggested_only_where_it_was_seen_to_help(records, report):
    flags = {
        name: [each["flags"] for each in record["left"]]
        for name, record in records("k.ptx").items()
    }
    assert flags[BLUR] == ["-O3", "-O3", "-O3"]
    assert flags["scatter"] == ["--restrict"]
    assert flags["scale_in_place"] == [""]
    assert flags["divide"] == []
    text = report("k.ptx").stdout
    assert re.search(r"3 +Loads stay coherent, as a store may write", text)
    assert "was tried" not in report("k.ptx", "--kernel=scale").stdout


def test_a_frame_that_goes_is_counted(report):
    text = report(kernels.ptx("param_functor_copy", "nvcc")).stdout
    assert re.search(r"Frames removed +1 +of 1; 0 added", text)


def test_kernels_are_found_by_a_part_of_either_name(records, report):
    assert set(records("k.ptx", "--kernel=image::blur", "--kernel", "sca*er")) == {BLUR, "scatter"}
    assert "no kernel's name matches" in report("k.ptx", "--kernel=absent", status=1).stderr


def test_ptxopts_options_are_passed_on_whole(records, report):
    assert not records("k.ptx", "--restrict", "--skip=void image::*")[BLUR]["changed"]
    assert "--skip=absent matches no function" in report("k.ptx", "--skip=absent").stderr
    assert "unknown assumption 'luck'" in report("k.ptx", "--assume=luck", status=2).stderr


def test_save_keeps_both_versions(report, optimize, built, tmp_path):
    report("--restrict", "k.ptx", "--save", tmp_path / "new")
    original = (built / "k.ptx").read_bytes()
    assert (tmp_path / "new/k.before.ptx").read_bytes() == original
    assert (tmp_path / "new/k.after.ptx").read_bytes() == optimize(original, "--restrict")


def test_the_page_is_written_and_no_input_is_overwritten(report, built, tmp_path):
    report("k.ptx", f"--html={tmp_path}/page.html")
    assert (tmp_path / "page.html").read_text().lower().startswith("<!doctype html>")
    copy = shutil.copy(built / "k.ptx", tmp_path)
    assert "is an input" in report(tmp_path, f"--html={copy}", status=1).stderr
    assert "cannot write" in report("k.ptx", f"--html={tmp_path}/no/page.html", status=1).stderr
    assert (tmp_path / "k.ptx").read_bytes() == (built / "k.ptx").read_bytes()


def test_a_file_as_people_save_it_gives_the_same(records, built, tmp_path):
    text = (built / "k.ptx").read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "k.ptx").write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + text + b"\0")
    assert records("--restrict", tmp_path / "k.ptx") == records("--restrict", "k.ptx")


def test_a_second_run_assembles_nothing(records, tmp_path):
    (tmp_path / "ptxas").write_text(
        f'#!/bin/sh\necho "$1" >>{tmp_path}/log\nexec {install.nvidia("ptxas")} "$@"\n'
    )
    (tmp_path / "ptxas").chmod(0o755)
    variables = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "PTXOPT_CACHE": str(tmp_path / "cache"),
    }
    first = records("--restrict", "k.o", **variables)
    assert (tmp_path / "log").read_text().split().count("-v") == 2
    assert records("--restrict", "k.o", **variables) == first
    assert (tmp_path / "log").read_text().split().count("-v") == 2
    assert records("k.o", **variables) != first
    (tmp_path / "copy.ptx").write_text(COPY)
    for path, runs in ((tmp_path / "copy.ptx", 1), (kernels.ptx(DIVIDES, "nvcc"), 3)):
        (tmp_path / "log").unlink()
        records("-O3", path, **variables)
        assert (tmp_path / "log").read_text().split().count("-v") == runs


DIVIDES = "reports/index_divide_wide"


@pytest.mark.parametrize("flag", ["-O3", "--specialize=gather3:2+24=200u64"])
def test_a_fast_path_is_counted_alone_and_the_real_output_beside_it(
    records, optimize, flag, tmp_path
):
    path = kernels.ptx(DIVIDES, "nvcc")
    real, alone = (optimize(path.read_bytes(), flag, *more) for more in ([], ["--fallback=trap"]))
    whole, fast = (sass.assemble(ptx).total() for ptx in (real, alone))
    record = records(flag, path, f"--save={tmp_path}")["gather3"]
    after = record["after"]
    assert record["has_fallback"]
    assert after["instructions"] == fast["instructions"] < whole["instructions"] == after["whole"]
    assert after["loop"] == fast["loop"] < record["before"]["loop"]
    assert after["registers"] == whole["registers"]
    assert record["before"]["whole"] == record["before"]["instructions"]
    assert next(tmp_path.glob("*.after.ptx")).read_bytes() == real


def test_the_text_shows_the_whole_size_only_where_there_is_a_fallback(report, records):
    path = kernels.ptx(DIVIDES, "nvcc")
    text, after = report("-O3", path).stdout, records("-O3", path)["gather3"]["after"]
    assert re.search(r"Kernels with a run-time test +1\b", text)
    assert re.search(r"Instructions +Whole +Loop", text)
    assert re.search(rf"gather3 .* > {after['instructions']} +{after['whole']} ", text)
    assert not re.search("Whole|Kernels with a run-time test", report(path).stdout)


def test_fast_paths_are_suggested_where_they_were_tried_and_made(report, records, tmp_path):
    def suggested(*arguments):
        return [each["flags"] for each in next(iter(records(*arguments).values()))["left"]]

    path = kernels.ptx(DIVIDES, "nvcc")
    assert "-O3" in suggested(path)
    assert "-O3" not in suggested(path, "-O3") + suggested(path, "--disable=fast-paths")
    (tmp_path / "copy.ptx").write_text(COPY)
    assert "-O3" not in suggested(tmp_path / "copy.ptx")
    assert "-O3 needs no promise" in report(path).stdout


def test_the_kernels_that_the_guard_would_put_back_are_counted(report, records, tmp_path):
    (tmp_path / "k.ptx").write_text(COPY + greedy_kernel())
    for flags, count in (([], 0), (["--restrict"], 1)):
        found = records(*flags, tmp_path / "k.ptx").values()
        assert sum(record["put_back"] for record in found) == count
        assert re.search(rf"would put back +{count}\b", report(*flags, tmp_path / "k.ptx").stdout)


def test_a_value_that_one_module_ignores_is_named(report):
    flags = "--specialize=gather3:9=1", "--specialize=absent:0=1"
    warnings = report(*flags, kernels.ptx(DIVIDES, "nvcc"), "k.ptx").stderr.splitlines()
    assert len(warnings) == 2
    assert any("9=1 is ignored in gather3" in line for line in warnings)
    assert any("absent matches no kernel" in line for line in warnings)


def test_code_that_needs_linking_and_old_targets_are_counted(records, tmp_path):
    (tmp_path / "old.ptx").write_text(
        ".version 6.0\n.target sm_52\n.address_size 64\n"
        ".extern .func f();\n.entry k() { call f; }\n"
    )
    record = records(tmp_path / "old.ptx")["k"]
    assert record["arch"] == "sm_90"
    assert record["before"]["instructions"] > 0


def test_a_module_that_fails_is_named_and_the_others_count(report, built, tmp_path):
    text = (built / "k.ptx").read_text()
    (tmp_path / "good.ptx").write_text(text)
    (tmp_path / "cut.ptx").write_text(text[: text.index("ret;")])
    (tmp_path / "future.ptx").write_text(re.sub(r"\.version \S+", ".version 99.0", text))
    done = report(tmp_path)
    assert re.search(r"cut is left out\. ptxopt refuses it: .*\d", done.stderr)
    assert re.search(r"future is left out\. .*pip install --upgrade", done.stderr)
    assert re.search(r"Kernels +4 +2 more modules", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sass.o"], "only as machine code. Build it with PTX: give nvcc -gencode"),
        (["plain"], "has no CUDA kernels"),
        (["main.c"], "is neither PTX nor"),
        (["absent"], "absent: No such file"),
        (["k.ptx", "--arch=sm_12"], "this ptxas has no sm_12"),
    ],
)
def test_bad_input_gets_its_cause(report, arguments, message):
    assert message in report(*arguments, status=1).stderr


def test_a_missing_tool_says_how_to_get_it(report, tmp_path):
    message = report("k.ptx", status=1, PATH=str(tmp_path)).stderr
    assert "ptxas was not found. Run `pip install 'ptxopt[report]'`" in message


def test_a_library_linked_with_rdc_has_its_ptx_found(records, built, tmp_path):
    sources = [TESTS / f"programs/linked_{part}.cu" for part in ("caller", "callee")]
    flags = ["-arch=sm_90", "-Xcompiler=-fPIC"]
    nvcc(tmp_path, "-dc", *flags, *sources)
    objects = ["linked_caller.o", "linked_callee.o"]
    nvcc(tmp_path, "-dlink", "--cudadevrt=none", *flags, *objects, "-o", "link.o")
    command = ["gcc", "-shared", *objects, "link.o", built / "k.o", "-o", "lib.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert set(records(tmp_path / "lib.so")) == KERNELS | {"linked"}


def test_a_thin_archive_says_what_to_name(report, built, tmp_path):
    subprocess.run(["ar", "rcT", tmp_path / "thin.a", built / "k.o"], check=True)
    assert "name its objects" in report(tmp_path / "thin.a", status=1).stderr


@pytest.fixture(scope="module")
def damaged(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    wheel = bytearray((built / "k-1.0-py3-none-any.whl").read_bytes())
    (folder / "cut.whl").write_bytes(wheel[:-50])
    wheel[wheel.rindex(b"PK\1\2") + 8] |= 1
    (folder / "locked.whl").write_bytes(wheel)
    (folder / "cut.so").write_bytes((built / "libk.so").read_bytes()[:3000])
    (folder / "wide.ptx").write_text((built / "k.ptx").read_text(), encoding="utf-16")
    (folder / "empty.ptx").touch()
    (folder / "libpthread.a").write_text("!<arch>\n")
    (folder / "loop").symlink_to("loop")
    os.mkfifo(folder / "pipe")
    return folder


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("locked.whl", "encrypted"),
        ("cut.so", "cut.so: it is cut short"),
        ("wide.ptx", "UTF-16"),
        ("empty.ptx", "the input is empty"),
        ("libpthread.a", "has no CUDA kernels"),
        ("loop", "loop: Too many levels"),
    ],
)
def test_a_damaged_input_gets_its_cause(report, damaged, name, message):
    assert message in report(damaged / name, status=1).stderr


def test_a_device_and_a_tilde_get_their_cause(report):
    assert "a pipe or a device" in report("/dev/null", status=1).stderr
    assert "~absent.ptx: No such file" in report("~absent.ptx", status=1).stderr


def test_a_folders_damaged_files_are_named_and_the_others_count(report, damaged):
    done = report(damaged, "k.ptx")
    named = set(re.findall(r"(\S+) is left out", done.stderr))
    assert named == {"cut.so", "cut.whl", "locked.whl", "wide", "empty"}
    assert re.search(r"Kernels +4 +5 more modules", done.stdout)


def test_a_target_in_a_comment_is_passed_over(records, built, tmp_path):
    comments = "// was .target sm_90\n/*\n.target sm_100\n*/\n"
    (tmp_path / "k.ptx").write_text(comments + (built / "k.ptx").read_text())
    assert records(tmp_path / "k.ptx") == records("k.ptx")
    assert records(tmp_path / "k.ptx", "--arch=sm_80")[BLUR]["arch"] == "sm_80"


def test_a_name_that_the_terminal_cannot_show_is_printed(report, built, tmp_path):
    copy = shutil.copy(built / "k.ptx", tmp_path / "caf\udce9 ü.ptx")
    assert "caf? ü.ptx" in report(copy, PYTHONIOENCODING="utf-8:strict").stdout


def test_inputs_of_one_name_are_told_apart(records, built, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "k.ptx").write_text(
            (built / "k.ptx").read_text().replace("scatter", f"from_{folder}")
        )
    found = records(tmp_path / "a/k.ptx", tmp_path / "b/k.ptx", f"--save={tmp_path}/saved")
    for folder in ("a", "b"):
        assert found[f"from_{folder}"]["module"] == f"{tmp_path}/{folder}/k"
        assert f"from_{folder}" in next(tmp_path.glob(f"saved/*_{folder}_k.before.ptx")).read_text()


def test_no_output_replaces_what_would_be_lost(report, built, tmp_path):
    copy, library = (shutil.copy(built / name, tmp_path) for name in ("k.ptx", "libk.so"))
    os.link(copy, tmp_path / "link.html")
    for arguments, message in (
        ([f"--html={tmp_path}/link.html"], "is an input"),
        (["--html", library], "is no page"),
        (["--save", library], "takes a folder"),
        ([f"--save={tmp_path}", f"--html={tmp_path}/k.after.ptx"], "both --html and --save"),
        (["--html=/dev/full"], "cannot write /dev/full"),
    ):
        assert message in report(copy, *arguments, status=1).stderr
    for name in ("k.ptx", "libk.so"):
        assert (tmp_path / name).read_bytes() == (built / name).read_bytes()
    for _ in range(2):
        report(copy, f"--html={tmp_path}/page")


def test_a_filter_that_matches_nothing_is_named(report):
    done = report("k.ptx", "--kernel=blur", "--kernel=absent", f"--jobs={2**40}")
    assert "--kernel=absent matches no kernel" in done.stderr


def test_a_damaged_cache_is_made_again(records, tmp_path):
    first = records("k.ptx", PTXOPT_CACHE=str(tmp_path))
    for kinds in (["module", "cubin"], ["module", "ptxas", "counts"]):
        for entry in (path for kind in kinds for path in tmp_path.glob(f"results/{kind}/*/*")):
            os.truncate(entry, entry.stat().st_size // 2)
        assert records("k.ptx", PTXOPT_CACHE=str(tmp_path)) == first


def test_a_cache_that_cannot_be_written_says_how_to_move_it(report, built):
    assert "Set PTXOPT_CACHE" in report("k.ptx", status=1, PTXOPT_CACHE=str(built / "k.o")).stderr


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGHUP)],
)
def test_a_signal_leaves_no_worker_and_no_file(built, tmp_path, send, number):
    (tmp_path / "ptxas").write_text(
        f'#!/bin/sh\n[ "$1" = -v ] && touch {tmp_path}/started && exec sleep 600\n'
        f'exec {install.nvidia("ptxas")} "$@"\n'
    )
    (tmp_path / "ptxas").chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PTXOPT_CACHE": str(tmp_path)}
    with subprocess.Popen(
        ["env", "--default-signal", sys.executable, "-m", "ptxopt.report", built / "k.ptx"],
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            while process.poll() is None and not (tmp_path / "started").exists():
                time.sleep(0.05)
            send(process.pid, number)
            # A worker that lived on would hold the pipe open.
            assert process.communicate(timeout=30)[1] == ""
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 128 + number
    assert not list((tmp_path / "scratch").iterdir())
