"""What a run of each generator did, as tables."""

from collections import Counter

from tools import fuzzing
from tools.cuda_generator import findings
from tools.cuda_generator.promises import PROMISES
from tools.rewrite_kinds import KINDS
from tools.table import Table

SAMPLES = {
    "plain": ("Of pointers, with no promise", "sampled"),
    "promised": ("With promises", "sampled"),
    "indices": ("Of index arithmetic", "indices sampled"),
    "buffers": ("Of buffers", "buffers sampled"),
    "arrays": ("Of arrays", "arrays sampled"),
}
"""By column of `Outcome.rewritten`: its heading, and the count that it is a share of."""


def _fast_paths(counts: Counter[str], subject: str) -> list[tuple[str, int]]:
    return [
        ("launches of index arithmetic, compared", counts["launches"]),
        (f"{subject} with a fast path and a fallback", counts["versioned"]),
        ("of those, ran the fast path", counts["fast path"]),
        ("of those, ran the fallback", counts["fallback"]),
    ]


def of_programs(outcome: fuzzing.Outcome, passes: list[str]) -> Table:
    counts = outcome.counts
    rows = [
        ("generated", counts["programs"]),
        ("failed", len(outcome.failures)),
        ("agree", counts["agree"]),
        ("alike, with changes that no trial reached", counts["partial"]),
        ("inconclusive", counts["inconclusive"]),
        ("statements that differ", counts["changed"]),
        ("of those, ran in a trial", counts["changed_covered"]),
        ("assembled before and after", counts["assembled"]),
        *_fast_paths(counts, "such programs"),
        ("rewritten by a pass other than `dce`", counts["rewritten"]),
        *((f"rewritten by `{name}`", outcome.rewritten_by[name]) for name in passes),
        *((f"given {kind}", outcome.rewritten_by[kind]) for kind in KINDS),
    ]
    return ("Programs", "Count"), ((name, f"{count:,}") for name, count in rows)


def of_kernels(outcome: findings.Outcome, passes: list[str]) -> list[Table]:
    counts = outcome.counts
    aside = Counter(str(finding.build) for finding in outcome.unusable)
    rows = [
        ("generated", counts["kernels"]),
        ("compiled", counts["compiled"]),
        ("unusable: the producer's PTX faults or differs from the host", len(outcome.unusable)),
        *((f"of those, from {name}", count) for name, count in sorted(aside.items())),
        *(
            (f"of pointers, keep `{promise.flag}`", outcome.keeping[promise.flag])
            for promise in PROMISES
        ),
        ("optimized", counts["optimized"]),
        ("distinct outputs, all run", counts["outputs"]),
        *_fast_paths(counts, "such outputs"),
        ("outputs of buffers, on made-up inputs", counts["buffers checked"]),
        ("of those, agree: every change ran, and each test both ways", counts["buffers agree"]),
        ("set aside: the producer's PTX breaks the promise", len(outcome.set_aside)),
        ("failed", len(outcome.failures)),
    ]
    totals = ("Kernels", "Count"), ((name, f"{count:,}") for name, count in rows)
    sizes = {column: counts[size] for column, (_, size) in SAMPLES.items() if counts[size]}
    shares = (
        (
            name if name in KINDS else f"`{name}`",
            *(f"{outcome.rewritten[name, c] / size:.1%}" for c, size in sizes.items()),
        )
        for name in (*passes, *KINDS)
    )
    header = ("Compiled kernels rewritten by", *(SAMPLES[column][0] for column in sizes))
    return [totals, (header, shares)] if sizes else [totals]
