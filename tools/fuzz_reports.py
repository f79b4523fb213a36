"""What a run of each generator did, as tables."""

from collections import Counter

from tools import fuzzing
from tools.cuda_generator import fuzzer
from tools.cuda_generator.promises import PROMISES
from tools.table import Table


def of_programs(outcome: fuzzing.Outcome, passes: list[str]) -> Table:
    counts = outcome.counts
    rows = [
        ("generated", counts["programs"]),
        ("failed", len(outcome.failures)),
        ("agree", counts["agree"]),
        ("alike, with changes that no trial reached", counts["partial"]),
        ("inconclusive", counts["inconclusive"]),
        ("assembled before and after", counts["assembled"]),
        ("rewritten by a pass other than `dce`", counts["rewritten"]),
        *((f"rewritten by `{name}`", outcome.rewritten_by[name]) for name in passes),
    ]
    return ("Programs", "Count"), ((name, f"{count:,}") for name, count in rows)


def of_kernels(outcome: fuzzer.Outcome, passes: list[str]) -> list[Table]:
    counts = outcome.counts
    aside = Counter(str(finding.build) for finding in outcome.unusable)
    rows = [
        ("generated", counts["kernels"]),
        ("compiled", counts["compiled"]),
        ("unusable: the producer's PTX faults or differs from the host", len(outcome.unusable)),
        *((f"of those, from {name}", count) for name, count in sorted(aside.items())),
        *((f"keep `{promise.flag}`", outcome.keeping[promise.flag]) for promise in PROMISES),
        ("optimized", counts["optimized"]),
        ("distinct outputs, all run", counts["outputs"]),
        ("set aside: the producer's PTX breaks the promise", len(outcome.set_aside)),
        ("failed", len(outcome.failures)),
    ]
    totals = ("Kernels", "Count"), ((name, f"{count:,}") for name, count in rows)
    sampled = counts["sampled"]
    shares = (
        (f"`{name}`", *(f"{outcome.rewritten[name, has] / sampled:.1%}" for has in (False, True)))
        for name in passes
    )
    header = (f"Of {sampled:,} compiled kernels, rewritten by", "With no promise", "With promises")
    return [totals, (header, shares)]
