"""The kernels as the page's script reads them: JSON, by gzip and base64.

That keeps the file small, and leaves no character in it that means something to HTML.
"""

import base64
import gzip
import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ptxopt.report.model import Cause, Kernel
from ptxopt.report.names import shortened

NAME_WIDTH = 72
DIFF_BUDGET = 160_000_000
"""Characters in all diffs together. Past it the longest are cut, so that the page still opens."""
BUNDLE_SIZE = 500_000
"""Characters of diffs that are compressed together, and unpacked when one of them is shown."""

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Packed:
    index: str
    """All but the diffs."""
    bundles: list[str]


def encodable(text: str) -> str:
    """Replaces what UTF-8 cannot hold: the stray bytes of a file's name."""
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)


def _compressed(value: object) -> str:
    text = encodable(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _longest_allowed(lengths: Sequence[int]) -> int:
    """The greatest length to which diffs can be cut and stay within the budget."""
    left = DIFF_BUDGET
    for taken, length in enumerate(sorted(lengths)):
        share = left // (len(lengths) - taken)
        if length > share:
            return share
        left -= length
    return DIFF_BUDGET


def _cut(diff: str, limit: int) -> tuple[str, int]:
    """The whole lines that fit, and the number of the others."""
    if len(diff) <= limit:
        return diff, 0
    end = diff.rfind("\n", 0, limit) + 1
    return diff[:end], diff.count("\n", end, -1) + 1


def _bundled(kernels: Sequence[Kernel]) -> Iterator[dict[int, tuple[str, int]]]:
    """The diffs of neighbouring kernels, each under its kernel's number."""
    limit = _longest_allowed([len(kernel.diff) for kernel in kernels])
    bundle: dict[int, tuple[str, int]] = {}
    size = 0
    for number, kernel in enumerate(kernels):
        if kernel.diff:
            bundle[number] = _cut(kernel.diff, limit)
            size += len(bundle[number][0])
        if size >= BUNDLE_SIZE:
            yield bundle
            bundle, size = {}, 0
    if bundle:
        yield bundle


def pack(kernels: Sequence[Kernel], causes: Sequence[Cause]) -> Packed:
    bundles = list(_bundled(kernels))
    bundle_of = {number: place for place, bundle in enumerate(bundles) for number in bundle}
    rank = {(each.cause, each.advice): place for place, each in enumerate(causes)}
    index = {
        "causes": [{"cause": each.cause, "advice": each.advice} for each in causes],
        "kernels": [
            {
                "number": number,
                "name": kernel.name,
                "demangled": kernel.demangled,
                "short": shortened(kernel.demangled, NAME_WIDTH),
                "module": kernel.module,
                "arch": kernel.arch,
                "before": vars(kernel.before),
                "after": vars(kernel.after),
                "ratio": kernel.ratio,
                "hasFallback": kernel.has_fallback,
                "bundle": bundle_of.get(number),
                "obstacles": [
                    {"rank": rank[each.cause, each.advice], "flags": each.flags}
                    for each in kernel.obstacles
                ],
            }
            for number, kernel in enumerate(kernels)
        ],
    }
    with ThreadPoolExecutor() as pool:
        packed_index, *packed_bundles = pool.map(_compressed, [index, *bundles])
    return Packed(packed_index, packed_bundles)
