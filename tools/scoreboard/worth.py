"""Each pass's worth after ptxas: the pipeline without it, against the pipeline with it."""

import functools
from collections.abc import Sequence
from fnmatch import fnmatch

from tools.optimizer import Optimizer
from tools.scoreboard.board import columns_of, regressions, totals
from tools.scoreboard.measure import Score, Scorer, Subject
from tools.table import Table


def _flags_without_and_with(name: str, passes: dict[str, bool]) -> tuple[list[str], list[str]]:
    if passes[name]:
        return [f"--disable={name}"], []
    without = [each for each, runs in passes.items() if runs]
    including = [each for each, runs in passes.items() if runs or each == name]
    return [f"--passes={','.join(without)}"], [f"--passes={','.join(including)}"]


def table(scorer: Scorer, subjects: Sequence[Subject], pattern: str, *flags: str) -> Table:
    @functools.cache
    def scores_with(*chosen: str) -> list[Score]:
        return scorer.scores(subjects, *flags, *chosen)

    passes = Optimizer(scorer.build).passes(*flags)
    columns = columns_of(scores_with())
    rows = []
    for name in (name for name in passes if fnmatch(name, pattern)):
        without, including = (scores_with(*each) for each in _flags_without_and_with(name, passes))
        pairs = list(zip(without, including, strict=True))
        scores = [Score(old.subject, old.after, new.after) for old, new in pairs]
        changed = sum(
            figures != score.after.get(function)
            for score in scores
            for function, figures in score.before.items()
        )
        before, after = totals(scores)
        gains = (f"{after[key] - before[key]:+,}".replace("+0", "0") for key in columns)
        rows.append([name, changed, len(list(regressions(scores))), *gains])
    return ["adding the pass", "functions changed", "worse", *columns], rows
