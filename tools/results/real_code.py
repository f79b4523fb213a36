"""The tables about the corpus."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ptxopt.report.inputs import read_module
from ptxopt.report.measure import Measurer
from ptxopt.report.model import Kernel, distinct, summarize
from tools import corpus, sass
from tools.optimizer import NEEDING_NO_RESTRICT, Optimizer
from tools.process import DevError, in_parallel
from tools.scoreboard import frames, gains, measure, stacks, trade, worth
from tools.scoreboard.measure import Scorer, Subject
from tools.table import change, table_text

COUNTS = ("kernels", "changed", "shorter", "by a tenth", "longer", "mean")
SUMS = ("instructions", *sass.RESOURCES)
BRANCH_PASSES = ("simplify-branches", "invert-predicates")


def _subjects(*selections: str) -> list[Subject]:
    return measure.subjects(selections, producers=())


def _by_source(
    subjects: Sequence[Subject], tallies: Sequence[Counter[str]]
) -> dict[str, Counter[str]]:
    sums: dict[str, Counter[str]] = {}
    for subject, counts in zip(subjects, tallies, strict=True):
        sums.setdefault(subject.group, Counter()).update(counts)
    return sums | {"all": sass.total(tallies)}


def _kernels_by_source(selections: Sequence[str], *flags: str) -> dict[str, tuple[Kernel, ...]]:
    """As ptxopt-report measures them."""

    def kernels_of(path: Path) -> tuple[Kernel, ...]:
        measurer = Measurer(sass.assembler_for(path.read_bytes()), flags, arch=None)
        module = read_module(corpus.name_of(path), path)
        measured = measurer.measure(module)
        if measured.failure:
            raise DevError(f"{module.name}: {measured.failure}")
        return measured.kernels

    found: dict[str, tuple[Kernel, ...]] = {}
    paths = corpus.modules(selections)
    for path, kernels in zip(paths, in_parallel(kernels_of, paths), strict=True):
        found[path.parent.name] = distinct(found.get(path.parent.name, ()) + kernels)
    return found | {"all": sum(found.values(), ())}


def row_of(kernels: tuple[Kernel, ...]) -> list[str]:
    """The cells for COUNTS and SUMS."""
    summary = summarize(kernels)
    counts = summary.kernels, summary.changed, summary.shorter, summary.gain_a_tenth, summary.longer
    sums = (
        (
            sum(getattr(kernel.before, key) for kernel in kernels),
            sum(getattr(kernel.after, key) for kernel in kernels),
        )
        for key in SUMS
    )
    return [
        *(f"{count:,}" for count in counts),
        f"{summary.geometric_mean:.3f}",
        *(change(before, after, "→") for before, after in sums),
    ]


def _changes(selections: Sequence[str], *flags: str) -> str:
    found = _kernels_by_source(selections, *flags)
    return table_text(["source", *COUNTS, *SUMS], ([name, *row_of(found[name])] for name in found))


def applications_headline(_programs: Path) -> str:
    def row(name: str, selection: str, *flags: str) -> list[str]:
        cells = row_of(_kernels_by_source([selection], *flags)["all"])
        return [name, f"`{' '.join(flags)}`" if flags else "", cells[0], *cells[3:6]]

    groups = {
        "GROMACS, XGBoost, llama.cpp, LAMMPS": "application-sample",
        "Numba, Warp, CuPy, Triton": "jits",
    }
    choices: list[list[str]] = [["-O3"], []]
    rows = [row(*group, *flags) for group in groups.items() for flags in choices]
    header = [
        "from",
        "flag",
        "kernels",
        "a tenth shorter",
        "longer",
        "geometric mean",
    ]
    return table_text(header, rows)


def _trade(programs: Path, selection: str) -> str:
    return table_text(*trade.table(Scorer(programs).scores(_subjects(selection), "-O3")))


def _gains(programs: Path, selection: str) -> str:
    subjects = _subjects(selection)
    rows = [
        [f"`{' '.join(flags)}`", *row]
        for flags in NEEDING_NO_RESTRICT
        for row in gains.table(Scorer(programs).scores(subjects, *flags))[1]
    ]
    return table_text(["flags", *gains.HEADER], rows, words=2)


def gains_of_applications(programs: Path) -> str:
    return _gains(programs, "application-sample")


def applications(_programs: Path) -> str:
    return _changes(["application-sample"])


def applications_with_restrict(_programs: Path) -> str:
    return _changes(["application-sample"], "--restrict")


def applications_with_fast_paths(programs: Path) -> str:
    return _trade(programs, "application-sample")


def applications_with_branch_passes(programs: Path) -> str:
    others = [name for name in Optimizer(programs).passes() if name not in BRANCH_PASSES]
    return _changes(["application-sample"], f"--disable={','.join(others)}")


def jits(_programs: Path) -> str:
    return _changes(["jits"])


def jits_with_restrict(_programs: Path) -> str:
    return _changes(["jits"], "--restrict")


def jits_with_fast_paths(programs: Path) -> str:
    return _trade(programs, "jits")


def libraries(_programs: Path) -> str:
    return _changes(["libraries"])


def filled_frames(programs: Path) -> str:
    def count(subject: Subject) -> Counter[str]:
        fates = list(frames.fates_of(Optimizer(programs), subject))
        return Counter(filled=len(fates), gone=fates.count(None))

    subjects = _subjects("npp", "nvjpeg")
    sums = _by_source(subjects, list(in_parallel(count, subjects)))
    rows = ([source, counts["filled"], counts["gone"]] for source, counts in sums.items())
    return table_text(["source", "frames filled from parameters", "gone"], rows)


def small_frames(programs: Path) -> str:
    subjects = _subjects("application-sample", "warp", "npp-sample")
    scores = Scorer(programs).scores(subjects, "-O3")
    return table_text(*stacks.table(Optimizer(programs), scores, "-O3"))


def worth_of_passes(programs: Path) -> str:
    return table_text(*worth.table(Scorer(programs), _subjects("nvjpeg", "cub"), "*", "-O3"))


def worth_of_promoting_locals(programs: Path) -> str:
    subjects = _subjects("libclc", "gcc/libgomp*")
    flag = "--disable=split-arrays"
    return table_text(*worth.table(Scorer(programs), subjects, "promote-locals", flag))
