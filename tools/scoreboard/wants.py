"""The cases of tests/kernels/reports/, against what they want."""

from ptxopt.report.fast_paths import WITHOUT_FALLBACK
from tools import kernels, report_cases
from tools.optimizer import Optimizer
from tools.table import Table


def table(optimize: Optimizer, *flags: str) -> Table:
    rows = []
    for name in report_cases.names():
        own, wants = report_cases.flags_of(name), report_cases.wants_of(name)
        cells: dict[str, list[str]] = {key: [] for key in wants}
        for producer in report_cases.PRODUCERS:
            original = kernels.ptx(name, producer).read_bytes()
            alone = optimize(original, *own, *flags, WITHOUT_FALLBACK)
            before, after = (report_cases.figures_of(original, ptx) for ptx in (original, alone))
            for key, most in wants.items():
                missed = " MISSED" if after[key] > most else ""
                cells[key].append(f"{round(before[key], 2):g} → {round(after[key], 2):g}{missed}")
        case = name.partition("/")[2]
        rows += [[case, key, f"{most:g}", *cells[key]] for key, most in wants.items()]
    return ["case", "figure", "at most", *report_cases.PRODUCERS], rows
