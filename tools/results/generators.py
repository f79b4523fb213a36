"""The tables that show how much of ptxopt the generators reach."""

from pathlib import Path

from tools import fuzz_reports, fuzzing
from tools.checker import Checker
from tools.cuda_generator import families, findings
from tools.optimizer import Optimizer
from tools.process import DevError, in_parallel
from tools.table import table_text

PROGRAMS = 5000
KERNELS = 1000


def programs(built: Path) -> str:
    runner, total = fuzzing.Fuzzer(built), fuzzing.Outcome()
    batches = fuzzing.batches(0, PROGRAMS)
    for outcome in in_parallel(lambda seeds: runner.run(seeds, assembles=seeds[0] == 0), batches):
        total.add(outcome)
    if total.failures:
        raise DevError(f"./dev fuzz --seed {total.failures[0].seed} --count 1 fails")
    return table_text(*fuzz_reports.of_programs(total, runner.passes))


def cuda_kernels(built: Path) -> str:
    runner, total = families.Families(Optimizer(built), Checker(built)), findings.Outcome()
    for outcome in in_parallel(runner.run, families.first_batches(KERNELS)):
        total.add(outcome)
    if total.failures:
        raise DevError(f"./dev cudafuzz --count {KERNELS} fails")
    return "\n".join(table_text(*table) for table in fuzz_reports.of_kernels(total, runner.passes))
