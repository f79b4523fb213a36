"""The tables about tests/kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import kernels, sass
from tools.optimizer import NEEDING_NO_RESTRICT, Optimizer
from tools.process import in_parallel
from tools.scoreboard import board, measure, pairs, wants, worth
from tools.scoreboard.measure import Scorer
from tools.table import change, table_text

UNITS = {
    "instructions": "instructions",
    "loop": "instructions a trip",
    "stack": "B of stack",
    "generic": "generic accesses",
    "loads": "global loads",
    "stores": "global stores",
}
STRUCT_FORM_HEADER = ("producer", "reach the goal", "loads run", "goal", "stores run", "goal")


@dataclass(frozen=True)
class Headline:
    about: str
    kernel: str
    figures: Sequence[str]
    flags: Sequence[str] = ()
    producer: str = "nvcc"


ON_STACK = ("instructions", "stack")
HEADLINES = (
    Headline("Division in a loop", "reports/index_divide_wide", ["loop"], ["-O3"]),
    Headline("A total that a loop updates", "reports/overlap_product", ["stores"], ["-O3"]),
    Headline("Adjacent floats", "reports/width_four_floats", ["loads"], ["-O3"]),
    Headline("Results through references", "reports/call_out_params", ON_STACK, ["-O3"]),
    Headline("Small arrays, indexed", "reports/frame_small_vectors", ON_STACK),
    Headline(
        "A by-value struct indexed in a helper", "param_helper_byvalue", ON_STACK, (), "clang22"
    ),
    Headline("A shared pointer that is aligned", "space_shared_align", ["instructions", "generic"]),
    Headline(
        "A stencil with its pointers in a struct", "nc_member_stencil", ["loads"], ["--restrict"]
    ),
)


def _totals(scorer: Scorer, kernel: str, producer: str, *flags: str) -> Sequence[sass.Figures]:
    return board.totals(scorer.scores(measure.subjects([f"kernels/{kernel}"], [producer]), *flags))


def headline(programs: Path) -> str:
    def row(line: Headline) -> list[str]:
        before, after = _totals(
            Scorer(programs, execute=False), line.kernel, line.producer, *line.flags
        )
        return [
            f"[{line.about}](tests/kernels/{line.kernel}.cu)",
            ", ".join(
                [line.producer.replace("clang", "clang "), *(f"`{each}`" for each in line.flags)]
            ),
            ", ".join(f"{before[key]:,} {UNITS[key]}" for key in line.figures),
            ", ".join(f"{after[key]:,}" if after[key] else "none" for key in line.figures),
        ]

    return table_text(["Kernel", "With", "Before", "After"], map(row, HEADLINES), words=4)


def _struct_form_row(programs: Path, producer: str, *flags: str) -> list[str]:
    found = list(
        in_parallel(lambda name: pairs.measure(programs, name, producer, *flags), pairs.names())
    )
    cells = [producer, f"{sum(not pair.shortfalls() for pair in found)} of {len(found)}"]
    for kind in pairs.ACCESSES:
        before = sum(pair.before[kind] for pair in found)
        after = sum(pair.after[kind] for pair in found)
        cells += [change(before, after, "→"), f"{sum(pair.goal[kind] for pair in found):,}"]
    return cells


def struct_forms(programs: Path) -> str:
    rows = (_struct_form_row(programs, producer, "--restrict") for producer in kernels.PRODUCERS)
    return table_text(STRUCT_FORM_HEADER, rows)


def struct_forms_without_restrict(programs: Path) -> str:
    rows = (
        [f"`{' '.join(flags)}`", *_struct_form_row(programs, producer, *flags)]
        for flags in NEEDING_NO_RESTRICT
        for producer in kernels.PRODUCERS
    )
    return table_text(["flags", *STRUCT_FORM_HEADER], rows, words=2)


def worth_of_passes(programs: Path) -> str:
    subjects = measure.subjects(["kernels"], kernels.PRODUCERS)
    flags = ("-O3", "--restrict", "--assume=no-index-wrap")
    return table_text(*worth.table(Scorer(programs), subjects, "*", *flags))


def bit_fields(programs: Path) -> str:
    def row(arch: str) -> list[str]:
        scorer = Scorer(programs, arch, execute=False)
        before, after = _totals(scorer, "bits/fields", "nvcc", "--passes=select-bfe")
        return [arch, change(before["instructions"], after["instructions"], "→")]

    return table_text(["target", "instructions"], map(row, ("sm_75", "sm_90", "sm_120")))


def cases(programs: Path) -> str:
    return table_text(*wants.table(Optimizer(programs)), words=2)
