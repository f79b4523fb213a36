"""Check ptxopt on generated programs.

Each is optimized with --verify-each, compared with its input by ptxopt-check, and optimized again,
which must change nothing. A program that fails is kept, with the modules before and after its
first wrong rewrite. One seed always gives the same program and flags: ./dev fuzz --seed 7 --count 1
"""

import argparse
import time
from contextlib import suppress

from tools import build, cache, fuzz_reports, install
from tools.fuzzing import BATCH, TRIALS, Failure, Fuzzer, Outcome, batches
from tools.launch_runs import launch_file
from tools.paths import CACHE
from tools.process import DevError, in_parallel, say
from tools.table import print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=2000, help="how many programs (2000)")
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed (0)")
    parser.add_argument("--trials", type=int, default=TRIALS, help=f"for each program ({TRIALS})")
    parser.add_argument(
        "--ptxas",
        type=int,
        default=100,
        metavar="N",
        help=f"assemble one module of {BATCH} programs in N, before and after (100); 0 for none",
    )
    parser.add_argument("--failures", type=int, default=5, help="stop after this many (5)")
    parser.add_argument("--reduce", action="store_true", help="also shrink a program that fails")
    build.add_sanitize_option(parser)


def _keep(fuzzer: Fuzzer, failure: Failure, reduces: bool) -> None:
    folder = CACHE / "fuzz" / str(failure.seed)
    cache.write(folder / "program.ptx", failure.program)
    print(f"seed {failure.seed}: {failure.reason.rstrip()}")
    print(f"  ptxopt {' '.join([*failure.flags, str(folder / 'program.ptx')])}")
    if failure.launch:
        cache.write(folder / "program.launch", launch_file([failure.launch]).encode())
        print("  program.launch, beside it, shows the difference")
    if reduces:
        cache.write(folder / "reduced.ptx", fuzzer.reduced(failure))
        print("  reduced.ptx, beside it, fails in the same way")
    limit = fuzzer.first_bad_rewrite(failure)
    if limit:
        print(f"  --max-rewrites={limit} is the first that is wrong; see good.ptx and bad.ptx")
        for name, rewrites in (("good.ptx", limit - 1), ("bad.ptx", limit)):
            (folder / name).unlink(missing_ok=True)
            with suppress(DevError):
                flags = (f"--max-rewrites={rewrites}", *failure.flags)
                cache.write(folder / name, fuzzer.optimize(failure.program, *flags))


def run(args: argparse.Namespace) -> int:
    if args.count < 1 or args.seed < 0:
        raise DevError("--count must be at least 1, and --seed at least 0")
    install.put_nvidia_on_path()
    make = build.sanitized if args.sanitize else build.plain
    total = Outcome()
    with build.frozen(make, "ptxopt", "ptxopt-check") as programs:
        fuzzer = Fuzzer(programs, args.trials)

        def work(numbered: tuple[int, range]) -> Outcome:
            number, seeds = numbered
            if len(total.failures) >= args.failures:
                return Outcome()
            return fuzzer.run(seeds, assembles=args.ptxas > 0 and number % args.ptxas == 0)

        last_word = time.monotonic()
        for outcome in in_parallel(work, enumerate(batches(args.seed, args.count))):
            for failure in outcome.failures[: max(args.failures - len(total.failures), 0)]:
                _keep(fuzzer, failure, args.reduce)
            total.add(outcome)
            if time.monotonic() - last_word > 60:
                last_word = time.monotonic()
                say(f"{total.counts['programs']:,} programs so far")
        print_table(*fuzz_reports.of_programs(total, fuzzer.passes))
    return 1 if total.failures else 0
