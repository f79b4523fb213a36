"""Plant faults in the passes, one at a time, and show which test catches each.

The faults are in tests/faults.toml. They go into a copy of the tree.
"""

import argparse
import re
import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path

from tools import build, cache, expectations, install
from tools.faults import Fault, all_faults
from tools.fuzzing import Fuzzer, batches
from tools.paths import ROOT, TESTS
from tools.process import DevError, attempt, output_of, say
from tools.table import print_table

GENERAL_TESTS = [
    f"tests/passes/test_{name}.py" for name in ("proofs", "generated", "generated_buffers")
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", default=["*"], metavar="GLOB", help="only these faults")
    parser.add_argument(
        "--programs",
        type=int,
        default=0,
        metavar="N",
        help="also say which of the first N generated programs is the first to show each fault",
    )


class Copy:
    """A tree in which only ptxopt is built again: the checker stays as it was."""

    def __init__(self, folder: Path) -> None:
        self.tree = folder / "tree"
        self.build = folder / "build"
        shutil.copytree(ROOT, self.tree, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
        output_of(["meson", "setup", "-Doptimization=0", "-Ddebug=false", self.build, self.tree])
        sound = build.plain("ptxopt-check", expectations.PROGRAM)
        for program in ("ptxopt-check", expectations.PROGRAM):
            (self.build / program).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(sound / program, self.build / program)
        self.compile()

    def compile(self) -> None:
        output_of(["ninja", "-C", self.build, "ptxopt"])

    def first_failure(self, *selection: str) -> str | None:
        pytest = [sys.executable, "-m", "pytest", "-x", "-q", "-p", "no:cacheprovider", *selection]
        done = attempt(["env", f"PTXOPT_BUILD={self.build}", *pytest], cwd=ROOT)
        printed = done.stdout.decode()
        failed = re.search(r"^FAILED \S+::(?:\w+\[(\S+)\]|(\w+))", printed, re.MULTILINE)
        if done.returncode != 0 and not failed:
            raise DevError(f"pytest ended with status {done.returncode}\n{printed[-2000:]}")
        return failed[1] or failed[2] if failed else None

    def unmet_case(self, passes: set[str]) -> str | None:
        folders = [*(f"cases/{name}" for name in sorted(passes)), "traps", "traps/twins"]
        files = [at.relative_to(TESTS) for each in folders for at in TESTS.glob(f"{each}/*.ptx")]
        command = expectations.command(self.build, files, "--fail-fast")
        done = attempt(["env", f"PTXOPT={self.build / 'ptxopt'}", *command], cwd=TESTS)
        printed = done.stderr.decode(errors="replace")
        failed = re.search(r"^\[FAIL\] (\S+)::(\S+)\.ptx", printed, re.MULTILINE)
        if done.returncode != 0 and not failed:
            raise DevError(f"the cases ended with status {done.returncode}\n{printed[-2000:]}")
        return f"{failed[1]}/{failed[2]}" if failed else None

    def failing_case(self, passes: set[str]) -> str | None:
        folders = " or ".join(f"cases/{name}/" for name in sorted(passes))
        return self.first_failure("tests/passes/test_cases.py", "-k", f"{folders} or traps/")

    def failing_test(self, passes: set[str]) -> str | None:
        by_a_case = self.unmet_case(passes) or self.failing_case(passes)
        return by_a_case or self.first_failure(*GENERAL_TESTS)


class Programs:
    """Generated modules, with what the sound optimizer makes of them."""

    def __init__(self, copy: Copy, count: int) -> None:
        self.fuzzer = Fuzzer(copy.build)
        self.modules = {s: self.fuzzer.setting(s[0]).module(s) for s in batches(0, count)}
        self.outputs = {seeds: self._output(seeds) for seeds in self.modules}

    def _output(self, seeds: range) -> bytes | None:
        try:
            return self.fuzzer.optimize(self.modules[seeds], *self.fuzzer.setting(seeds[0]).flags)
        except DevError:
            return None

    def first_failure(self) -> str:
        for seeds, sound in self.outputs.items():
            if self._output(seeds) != sound:
                for failure in self.fuzzer.run(seeds, assembles=False).failures:
                    return f"{failure.seed:,}"
        return "none" if self.outputs else ""


def _try(fault: Fault, copy: Copy, programs: Programs) -> tuple[str, str, str, str]:
    file = copy.tree / fault.file
    sound = file.read_text()
    file.write_text(fault.planted())
    copy.compile()
    caught_by = copy.failing_test({fault.pass_name}) or "SURVIVED"
    row = (fault.name, fault.pass_name, caught_by, programs.first_failure())
    file.write_text(sound)
    say(" ".join(row))
    return row


def run(args: argparse.Namespace) -> int:
    faults = [f for f in all_faults() if any(fnmatch(f.name, glob) for glob in args.names)]
    if not faults:
        raise DevError(f"no fault is named {' or '.join(args.names)}")
    for fault in faults:
        fault.planted()
    install.put_nvidia_on_path()
    with cache.scratch() as folder:
        copy = Copy(folder)
        if broken := copy.failing_test({fault.pass_name for fault in faults}):
            raise DevError(f"{broken} fails with no fault planted")
        programs = Programs(copy, args.programs)
        rows = [_try(fault, copy, programs) for fault in faults]
    width = 4 if args.programs else 3
    print_table(("Fault", "Pass", "Caught by", "First seed")[:width], (row[:width] for row in rows))
    return 1 if any("SURVIVED" in row for row in rows) else 0
