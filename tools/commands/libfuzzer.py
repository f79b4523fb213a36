"""Run a libFuzzer target under ASan and UBSan.

It starts from the tests' modules and from generated programs, and keeps what it learns under
libfuzzer/ in the cache, as it does an input that fails. Other arguments go to libFuzzer.
"""

import argparse
import shutil
from pathlib import Path

from tools import build, cache
from tools.generator import functions
from tools.paths import CACHE, TESTS
from tools.process import succeeds

PASSES_ON = True
LONGEST_INPUT = {"parser": 3000, "pipeline": 8000}
GENERATED_SEEDS = 400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=LONGEST_INPUT)
    parser.add_argument("--minutes", type=float, default=20, help="how long to run (20)")


def _write_seeds(folder: Path, longest: int) -> None:
    modules = [path.read_bytes() for path in TESTS.rglob("*.ptx")]
    for seed in range(GENERATED_SEEDS):
        modules.append(functions.module([seed], is_modern=True, keeps_to_objects=seed % 2 == 0))
    folder.mkdir()
    for number, module in enumerate(modules):
        if len(module) <= longest:
            (folder / str(number)).write_bytes(module)


def run(args: argparse.Namespace) -> int:
    target = f"tests/fuzz/fuzz-{args.target}"
    corpus = CACHE / "libfuzzer" / args.target
    corpus.mkdir(parents=True, exist_ok=True)
    with cache.scratch() as folder:
        program = shutil.copy(build.for_libfuzzer(target) / target, folder)
        _write_seeds(folder / "seeds", LONGEST_INPUT[args.target])
        command = [
            program,
            f"-max_total_time={max(round(60 * args.minutes), 1)}",
            f"-max_len={LONGEST_INPUT[args.target]}",
            f"-artifact_prefix={corpus}-",
            "-timeout=20",
            "-print_final_stats=1",
            *args.passed_on,
            corpus,
            folder / "seeds",
        ]
        return 0 if succeeds(command, cwd=folder, env=build.SANITIZER_ENVIRONMENT) else 1
