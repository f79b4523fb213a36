"""The modules that are scored, and their figures before and after ptxopt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from ptxopt.report import fast_paths, targets
from ptxopt.report.functions import Functions
from ptxopt.report.sass import kernels_in
from tools import corpus, kernels, sass
from tools.checker import Checker
from tools.optimizer import Optimizer, promises
from tools.process import DevError, in_parallel, say

EXECUTED = ("run instructions", "run loads", "run stores")
BLOCKS = 2
"""Of a launch that fills a GPU, so many are executed."""
COSTS = ("instructions", *sass.RESOURCES, "local", "generic", *EXECUTED)


@dataclass(frozen=True)
class Subject:
    """A module. The test kernels get a row each; the corpus is summed by `group`, its source."""

    name: str
    group: str
    path: Path
    is_test_kernel: bool
    launch: Path | None = None


@dataclass(frozen=True)
class Score:
    subject: Subject
    before: dict[str, sass.Figures]
    after: dict[str, sass.Figures]
    """The code without fallbacks, and the resources with them."""
    arch: str = ""
    kernels: tuple[str, ...] = ()
    tested: tuple[str, ...] = ()
    """The kernels that have a fallback."""
    cubin_bytes: tuple[int, int] = (0, 0)


def _test_kernels(pattern: str, producers: Sequence[str]) -> Iterable[Subject]:
    def subject(pair: tuple[str, str]) -> Subject:
        name, producer = pair
        path, launch = kernels.ptx(name, producer), kernels.launch_file(name)
        return Subject(
            f"{name} {producer}", producer, path, True, launch if launch.exists() else None
        )

    names = kernels.names(pattern)
    if not names:
        raise DevError(f"no test kernel matches '{pattern}'")
    return in_parallel(subject, [(name, producer) for name in names for producer in producers])


def subjects(selections: Iterable[str], producers: Sequence[str]) -> list[Subject]:
    found: list[Subject] = []
    for selection in selections:
        source, _, pattern = selection.partition("/")
        if source == "kernels":
            found += _test_kernels(pattern or "*", producers)
        else:
            modules = corpus.modules([selection])
            found += (Subject(corpus.name_of(at), at.parent.name, at, False) for at in modules)
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Scorer:
    build: Path
    arch: str | None = None
    functions: str = "*"
    disassemble: bool = True
    execute: bool | None = None  # None: only what has a launch file

    def _arch(self, subject: Subject, ptx: bytes) -> str:
        if self.arch or subject.is_test_kernel:
            return self.arch or kernels.ARCH
        if b".entry" in ptx:
            return sass.assembler_for(ptx).arch_for(targets.target_of(ptx))
        return sass.arch_of(ptx)

    def _assemble(self, subject: Subject, ptx: bytes) -> sass.Assembly:
        # ptxas keeps functions that no kernel calls only in relocatable code.
        relocatable = None if b".entry" in ptx else True
        return sass.assemble(ptx, self._arch(subject, ptx), relocatable=relocatable)

    def _figures(self, assembly: sass.Assembly) -> dict[str, sass.Figures]:
        functions = assembly.functions() if self.disassemble else assembly.resources()
        return {name: each for name, each in functions.items() if fnmatch(name, self.functions)}

    def _add_executed(self, score: Score, before: bytes, after: bytes, *flags: str) -> None:
        flags = ("--counts", f"--kernel={self.functions}", *promises(flags))
        # Other trials are steered to the changes, so two outputs would get different ones.
        if score.subject.launch:
            flags += (f"--launch={score.subject.launch}", f"--blocks={BLOCKS}")
        comparison = Checker(self.build)(before, after, *flags)
        if comparison.verdict == "differ":
            raise DevError(f"{score.subject.name} is miscompiled:\n{comparison.report}")
        for name, counts in comparison.counts().items():
            for functions, executed in zip((score.before, score.after), counts, strict=True):
                if name in functions:
                    functions[name].update(
                        {key: executed[key.removeprefix("run ")] for key in EXECUTED}
                    )

    def _compare(self, subject: Subject, original: bytes, optimized: bytes, *flags: str) -> Score:
        old, new = (self._assemble(subject, ptx) for ptx in (original, optimized))
        before, after = self._figures(old), self._figures(new)
        names = tuple(name for name in kernels_in(old.log) if name in before)
        tested: tuple[str, ...] = ()
        if self.disassemble and fast_paths.has_fallback(optimized):
            alone = Optimizer(self.build)(original, *flags, fast_paths.WITHOUT_FALLBACK)
            after = fast_paths.combined(after, self._figures(self._assemble(subject, alone)))
            tested = tuple(
                filter(partial(fast_paths.reaches_fallback, Functions(optimized)), names)
            )
        sizes = len(old.cubin()), len(new.cubin())
        return Score(subject, before, after, self._arch(subject, original), names, tested, sizes)

    def score(self, subject: Subject, *flags: str) -> Score | None:
        """None if ptxas cannot assemble the original for the chosen target."""
        original = subject.path.read_bytes()
        original = targets.retargeted(original, self.arch) if self.arch else original
        try:
            self._assemble(subject, original)
        except sass.AssemblyError as error:
            say(f"{subject.name} is left out: {str(error).splitlines()[0]}")
            return None
        try:
            optimized = Optimizer(self.build)(original, *flags)
            score = self._compare(subject, original, optimized, *flags)
        except DevError as error:
            raise DevError(f"{subject.name}: {error}") from error
        if subject.launch if self.execute is None else self.execute:
            self._add_executed(score, original, optimized, *flags)
        return score

    def scores(self, chosen: Iterable[Subject], *flags: str) -> list[Score]:
        found = in_parallel(lambda subject: self.score(subject, *flags), chosen)
        return [score for score in found if score and score.before]
