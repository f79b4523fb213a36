"""A kernel with a run-time test holds two versions, of which a launch runs one.

Its code is counted without the fallback. Its resources are those that ptxas allots for both.
"""

from collections import Counter

from ptxopt.report.functions import Functions
from ptxopt.report.sass import Figures

WITHOUT_FALLBACK = "--fallback=trap"
OF_BOTH_VERSIONS = ("whole", "registers", "stack", "spills")


def has_fallback(ptx: bytes) -> bool:
    return b"$ptxopt_fallback" in ptx


def reaches_fallback(functions: Functions, kernel: str) -> bool:
    return any(
        has_fallback(functions.texts.get(name, b"")) for name in functions.reached_from(kernel)
    )


def combined(real: dict[str, Figures], alone: dict[str, Figures]) -> dict[str, Figures]:
    """Each function's figures, from those of the real output and of the one without fallbacks."""
    return {
        name: Counter(
            {**alone.get(name, figures), **{key: figures[key] for key in OF_BOTH_VERSIONS}}
        )
        for name, figures in real.items()
    }
