"""From ptxopt's remarks on missed rewrites to causes, and the flags that are seen to lift them."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import ptxopt
from ptxopt.report.model import Counts, Obstacle

FAST_PATHS = "-O3"
"""The one flag here that is no promise."""
OF_FRAMES = (FAST_PATHS, "--assume=frame-objects", "--assume=one-definition")
APART = (
    *(FAST_PATHS, "--assume=same-or-disjoint"),
    *("--restrict", "--restrict --assume=global-pointers"),
)
"""From the least that one can promise to the most."""
INTEGER_PASSES = ("fold-ranges", "narrow-division", "use-reciprocals")
UNTESTED = Obstacle(
    "Arithmetic allows for sizes that no ordinary launch has, such as negative or huge ones",
    "Use unsigned 32-bit indices, and make sizes constants where they are known",
    FAST_PATHS,
)
FRAME_PASSES = ("forward-copies", "forward-params", "promote-locals")


@dataclass(frozen=True)
class Rule:
    """Names the remarks of these passes that match `pattern`, unless an earlier rule has."""

    passes: tuple[str, ...]
    pattern: str
    cause: str
    advice: str
    flags: tuple[str, ...] = ()
    """To try, in this order."""

    def shows_in(self, counts: Counts) -> bool:
        """ptxas may have repaired it after all."""
        if self.passes == FRAME_PASSES:
            return counts.stack > 0
        if self.passes == ("infer-spaces",):
            return counts.generic > 0
        return counts.loads > counts.nc if self.passes == ("promote-nc",) else True


# The passes that are not here leave alone only what would not gain.
RULES = (
    Rule(
        ("",),
        "left alone|stopped after",
        "ptxopt left the function alone, or stopped early",
        "Build without -G; `ptxopt --remarks` gives the reason",
    ),
    Rule(
        ("promote-nc",),
        "can wait|let another writer",
        "Loads stay coherent in a kernel that waits for or signals other writers",
        "Use __ldg() on data that nothing writes during the launch",
    ),
    Rule(
        ("promote-nc",),
        "a call may",
        "Loads stay coherent, as a call may write anything",
        "Define the callee in this file, or take printf and assert out of release builds",
        ("--assume=one-definition", "--restrict --assume=one-definition"),
    ),
    Rule(
        ("promote-nc",),
        "same memory|same buffer",
        "Loads stay coherent, as a store may write the same memory",
        "Pass inputs as `const T *__restrict__` parameters, or use __ldg()",
        APART,
    ),
    Rule(
        ("promote-nc",),
        "",
        "Loads stay coherent, as their pointer is loaded from memory or escapes",
        "Pass the pointer as a kernel parameter, or use __ldg()",
        APART,
    ),
    Rule(
        ("reuse-loads",),
        "too many",
        "A value is loaded again, as there is no register to hold it",
        "Relax __launch_bounds__ or -maxrregcount, or split the kernel",
    ),
    Rule(
        ("reuse-loads",),
        "may have changed|same bytes",
        "A load or a store is repeated, as another access may touch its bytes",
        "Keep the value in a local variable, or mark the pointers __restrict__",
        APART,
    ),
    Rule(
        ("reuse-loads",),
        "",
        "A loop repeats an access that it may skip, or that a barrier or call holds in place",
        "Load into a local variable before the loop, and store after it",
    ),
    Rule(
        ("widen-accesses",),
        "not known to be aligned",
        "Adjacent accesses stay apart, as their address is not known to be aligned",
        "Use a vector type such as float4, or declare the struct with alignas",
        (FAST_PATHS,),
    ),
    Rule(
        ("infer-spaces",),
        "no such form",
        "An access stays generic, as its space has no such instruction",
        "Use no volatile, atomic or cache hint on local or constant data",
    ),
    Rule(
        ("infer-spaces",),
        "",
        "An access stays generic, as its pointer is loaded from memory or may be in several spaces",
        "Pass the pointer as a kernel parameter, or add __builtin_assume(__isGlobal(p))",
        ("--assume=global-pointers", "--assume=one-definition"),
    ),
    Rule(
        ("fold-addresses",),
        "",
        "Neighbouring addresses are computed apart, as a 32-bit index may wrap",
        "Index with int or size_t in place of unsigned, or offset the pointer first",
        (FAST_PATHS, "--assume=no-index-wrap"),
    ),
    Rule(
        FRAME_PASSES,
        "a call may|\\.weak|callee",
        "A frame stays, as its address goes to a call",
        "Mark the callee __forceinline__, or take printf and assert out of release builds",
        OF_FRAMES,
    ),
    Rule(
        FRAME_PASSES,
        "address escapes",
        "A frame stays, as its address is stored or mixed with other pointers",
        "Copy the values, and keep no pointer to the local object",
        OF_FRAMES,
    ),
    Rule(
        FRAME_PASSES,
        "^the frame stays|^the parameter|^a local object",
        "A frame stays, as a local array or a changed copy is indexed at run time",
        "Unroll the loops over it, so that each index is a constant, or put it in shared memory",
        OF_FRAMES,
    ),
)


@functools.cache
def rule_for(pass_name: str, text: str) -> Rule | None:
    fitting = (rule for rule in RULES if pass_name in rule.passes and re.search(rule.pattern, text))
    return next(fitting, None)


class Tally:
    """One run's remarks by function: those missed by rule, and those applied by pass."""

    def __init__(self, remarks: Iterable[ptxopt.Remark]) -> None:
        self._counts: dict[str, Counter[Rule | str | None]] = {}
        for remark in remarks:
            name = remark.pass_name or ""
            kind = name if remark.applied else rule_for(name, remark.text)
            self._counts.setdefault(remark.function or "", Counter())[kind] += 1

    def of(self, functions: Iterable[str]) -> Counter[Rule | str | None]:
        return sum((self._counts.get(name, Counter()) for name in functions), Counter())


class Trials:
    """Runs ptxopt on a module with more flags, once for each."""

    def __init__(self, ptx: bytes, flags: Sequence[str], remarks: Iterable[ptxopt.Remark]) -> None:
        self._ptx, self._flags = ptx, flags
        self._tallies = {"": Tally(remarks)}
        levels = [flag for flag in flags if flag.startswith("-O")]
        # Under -O3 it would add nothing, and -O0 asks for no pass.
        if levels and levels[-1] != "-O2":
            self._tallies[FAST_PATHS] = self._tallies[""]

    def _tally(self, added: str) -> Tally:
        if added not in self._tallies:
            result = ptxopt.run(self._ptx, *self._flags, *added.split(), "--remarks")
            self._tallies[added] = Tally(result.remarks)
        return self._tallies[added]

    def _lifts(self, added: str, rule: Rule, functions: list[str]) -> bool:
        """A remark that only gives way to another is not lifted, so a rewrite must come of it."""
        without, given = self._tally("").of(functions), self._tally(added).of(functions)
        return given[rule] < without[rule] and any(
            given[name] > without[name] for name in rule.passes
        )

    def obstacles(self, functions: list[str], after: Counts) -> tuple[Obstacle, ...]:
        """Of the kernel that consists of these functions."""
        found = self._tally("").of(functions)
        tested = self._tally(FAST_PATHS).of(functions)
        named = tuple(
            Obstacle(
                rule.cause,
                rule.advice,
                next((added for added in rule.flags if self._lifts(added, rule, functions)), ""),
            )
            for rule in RULES
            if found[rule] and rule.shows_in(after)
        )
        is_for_integers = any(tested[name] > found[name] for name in INTEGER_PASSES) or all(
            each.flags != FAST_PATHS for each in named
        )
        return (UNTESTED,) * (
            tested["fast-paths"] > found["fast-paths"] and is_for_integers
        ) + named
