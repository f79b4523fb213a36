"""What the optimizer has to say, as plain values."""

from dataclasses import dataclass
from typing import AnyStr, Generic


@dataclass(frozen=True)
class Location:
    """A place in the PTX input, from 1, and in the source if the PTX has `.loc` lines."""

    line: int
    column: int
    source_file: str | None = None
    source_line: int = 0
    source_column: int = 0


@dataclass(frozen=True)
class Remark:
    """A rewrite that was made, or blocked by the statement at `cause`."""

    applied: bool
    text: str
    pass_name: str | None
    function: str | None  # as the PTX spells it
    at: Location | None
    cause: Location | None


@dataclass(frozen=True)
class Diagnostic:
    """A warning."""

    text: str
    function: str | None
    at: Location | None

    def __str__(self) -> str:
        return (
            f"line {self.at.line}, column {self.at.column}: {self.text}" if self.at else self.text
        )


@dataclass(frozen=True)
class Statistic:
    """How many rewrites a pass made, and how many were blocked."""

    pass_name: str
    applied: int
    missed: int


@dataclass(frozen=True)
class Pass:
    name: str
    summary: str
    by_default: bool  # runs without --passes


@dataclass(frozen=True)
class Result(Generic[AnyStr]):
    ptx: AnyStr
    remarks: tuple[Remark, ...]  # with --remarks
    statistics: tuple[Statistic, ...]  # one for each pass that ran
    warnings: tuple[Diagnostic, ...]
    listings: tuple[str, ...]  # with --print-ssa, one for each function
