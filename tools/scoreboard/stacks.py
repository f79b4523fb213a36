"""How many small frames go, and the causes of those that stay.

Frames that are there for printf, an assertion, spills or the math library's slow path are left out.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ptxopt.report.functions import Functions
from tools.optimizer import Optimizer
from tools.process import in_parallel
from tools.scoreboard.measure import Score
from tools.table import Table

LARGEST = 256
NOT_OURS = re.compile(rb"vprintf|__assertfail|__cudart_i2opi")
GONE = "gone"


def _has_small_frame(score: Score, functions: Functions, kernel: str) -> bool:
    figures = score.before[kernel]
    return (
        0 < figures["stack"] <= LARGEST
        and not figures["spills"]
        and not any(
            NOT_OURS.search(functions.texts.get(name, b""))
            for name in functions.reached_from(kernel)
        )
    )


def fates_of(optimize: Optimizer, score: Score, *flags: str) -> Iterator[str]:
    """For each kernel with such a frame: GONE, or why it stayed."""
    functions = Functions(score.subject.path.read_bytes())
    kernels = [name for name in score.kernels if _has_small_frame(score, functions, name)]
    messages = optimize.with_messages(functions.ptx, *flags)[1] if kernels else []
    for kernel in kernels:
        causes = (
            message["text"].removeprefix("the array stays: ")
            for name in functions.reached_from(kernel)
            for message in messages
            if (message["kind"], message.get("pass")) == ("missed", "split-arrays")
            and message["function"] == name
        )
        yield next(causes, "ptxas makes it itself") if score.after[kernel]["stack"] else GONE


def table(optimize: Optimizer, scores: Sequence[Score], *flags: str) -> Table:
    fates: dict[str, Counter[str]] = {}
    found = in_parallel(lambda score: list(fates_of(optimize, score, *flags)), scores)
    for score, own in zip(scores, found, strict=True):
        fates.setdefault(score.subject.group, Counter()).update(own)
    fates["all"] = sum(fates.values(), Counter())
    causes = [cause for cause, _ in fates["all"].most_common() if cause != GONE]
    rows = [
        ["kernels with a small frame", *(str(each.total()) for each in fates.values())],
        *(
            [name if name == GONE else f"stays: {name}", *(str(e[name]) for e in fates.values())]
            for name in (GONE, *causes)
        ),
    ]
    return ["frames", *fates], rows
