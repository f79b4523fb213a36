"""The tables about the corpus."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tools import ptx_text, sass
from tools.optimizer import Optimizer
from tools.process import DevError, in_parallel
from tools.scoreboard import frames, measure, worth
from tools.scoreboard.measure import Scorer, Subject
from tools.table import change, table_text

KERNELS = ("kernels", "changed", "shorter", "by a tenth", "longer")
SUMS = ("instructions", *sass.RESOURCES)
BRANCH_PASSES = ("simplify-branches", "invert-predicates")


def _subjects(*selections: str) -> list[Subject]:
    return measure.subjects(selections, producers=())


def tally(programs: Path, subject: Subject, *flags: str) -> Counter[str]:
    """The counts of KERNELS, and each of SUMS `before` and `after`, for one module."""
    score = Scorer(programs).score(subject, *flags)
    if not score:
        raise DevError(f"ptxas refuses {subject.name}")
    original = subject.path.read_bytes()
    changed = ptx_text.changed_kernels(original, Optimizer(programs)(original, *flags))
    counts = Counter(changed=len(changed))
    for name, text in ptx_text.functions(original).items():
        if text.startswith(".entry"):
            old, new = score.before[name]["instructions"], score.after[name]["instructions"]
            counts["kernels"] += 1
            counts["shorter"] += new < old
            counts["by a tenth"] += 10 * new <= 9 * old
            counts["longer"] += new > old
    for when, functions in ("before", score.before), ("after", score.after):
        total = sass.total(functions.values())
        counts.update({f"{key} {when}": total[key] for key in SUMS})
    return counts


def _by_source(
    subjects: Sequence[Subject], tallies: Sequence[Counter[str]]
) -> dict[str, Counter[str]]:
    sums: dict[str, Counter[str]] = {}
    for subject, counts in zip(subjects, tallies, strict=True):
        sums.setdefault(subject.group, Counter()).update(counts)
    return sums | {"all": sass.total(tallies)}


def _changes(programs: Path, selection: str, *flags: str) -> str:
    subjects = _subjects(selection)
    tallies = list(in_parallel(lambda subject: tally(programs, subject, *flags), subjects))
    rows = (
        [
            source,
            *(f"{counts[key]:,}" for key in KERNELS),
            *(change(counts[f"{key} before"], counts[f"{key} after"], "→") for key in SUMS),
        ]
        for source, counts in _by_source(subjects, tallies).items()
    )
    return table_text(["source", *KERNELS, *SUMS], rows)


def applications(programs: Path) -> str:
    return _changes(programs, "application-sample")


def applications_with_restrict(programs: Path) -> str:
    return _changes(programs, "application-sample", "--restrict")


def applications_with_branch_passes(programs: Path) -> str:
    others = [name for name in Optimizer(programs).passes() if name not in BRANCH_PASSES]
    return _changes(programs, "application-sample", f"--disable={','.join(others)}")


def libraries(programs: Path) -> str:
    return _changes(programs, "libraries")


def filled_frames(programs: Path) -> str:
    def count(subject: Subject) -> Counter[str]:
        fates = list(frames.fates_of(Optimizer(programs), subject))
        return Counter(filled=len(fates), gone=fates.count(None))

    subjects = _subjects("npp", "nvjpeg")
    sums = _by_source(subjects, list(in_parallel(count, subjects)))
    rows = ([source, counts["filled"], counts["gone"]] for source, counts in sums.items())
    return table_text(["source", "frames filled from parameters", "gone"], rows)


def worth_of_passes(programs: Path) -> str:
    return table_text(*worth.table(Scorer(programs), _subjects("nvjpeg", "cub"), "*"))


def worth_of_promoting_locals(programs: Path) -> str:
    subjects = _subjects("libclc", "gcc/libgomp*")
    return table_text(*worth.table(Scorer(programs), subjects, "promote-locals"))
