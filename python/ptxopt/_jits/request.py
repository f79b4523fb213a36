"""The flags of `enable`, and what they come to for the kernels of one module."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ptxopt import _library
from ptxopt._errors import OptionError

# The wrappers' own, which the library does not know.
_OF_WRAPPERS = ("--strict", "--guard", "--no-guard", "--report", "--fail-on=local-copy")
# Those that a comment in a kernel's body can make.
_OF_ONE_KERNEL = ("no-index-wrap", "same-or-disjoint")

# The last colon ends a glob, unless it is half of a C++ `::`.
_WITH_GLOB = re.compile(r"(--restrict=|--specialize=)(.+?)((?<!:):[^:]+)?|(--skip=)(.+)", re.DOTALL)
_ASSUME_FOR = re.compile(r"--assume=([^:]*):(.*)", re.DOTALL)

Names = Mapping[str, Sequence[str]]  # of each kernel in Python, by its name in the PTX


def _named_by(glob: str, names: Names) -> list[str]:
    pattern = glob.replace("[", "[[]")  # ptxopt's globs have only * and ?
    return [
        entry
        for entry, known in names.items()
        if any(fnmatchcase(name, pattern) for name in (entry, *known))
    ]


def _check_assumption(flag: str, promises: str, glob: str) -> None:
    if not glob or not set(promises.split(",")) <= set(_OF_ONE_KERNEL):
        raise OptionError(
            f"for one kernel, --assume takes PROMISE[,PROMISE]:NAME with "
            f"{' or '.join(_OF_ONE_KERNEL)}, not '{flag}'"
        )


@dataclass(frozen=True)
class Request:
    flags: tuple[str, ...]

    @classmethod
    def parse(cls, flags: Iterable[str]) -> "Request":
        """Raises `OptionError`, so that a wrong flag shows at once and not at each compile."""
        request = cls(tuple(flags))
        for flag in request.flags:
            if isinstance(flag, str) and (found := _ASSUME_FOR.fullmatch(flag)):
                _check_assumption(flag, *found.groups())
            elif flag not in _OF_WRAPPERS:
                _library.check_flag(flag)
        return request

    @property
    def is_strict(self) -> bool:
        return "--strict" in self.flags or "--fail-on=local-copy" in self.flags

    def naming_flags(self) -> dict[str, str]:
        """The flags that name kernels, each with its glob."""
        globs = {}
        for flag in self.flags:
            if found := _WITH_GLOB.fullmatch(flag):
                globs[flag] = found[2] or found[5]
            elif found := _ASSUME_FOR.fullmatch(flag):
                globs[flag] = found[2]
        return globs

    def matched_flags(self, names: Names, messages: str) -> set[str]:
        """Those that name a kernel in Python, or of which the optimizer does not complain."""
        return {
            flag
            for flag, glob in self.naming_flags().items()
            if _named_by(glob, names)
            or not (
                _ASSUME_FOR.fullmatch(flag)
                or f"{flag.partition('=')[0]}={glob} matches no " in messages
            )
        }

    def flags_for(self, names: Names) -> list[str]:
        """For the wrapper. A glob stays, for C++ names, and gains the kernels that it names."""
        flags = []
        for flag in self.flags:
            if not _ASSUME_FOR.fullmatch(flag):
                flags.append(flag)
            if found := _WITH_GLOB.fullmatch(flag):
                option, glob, rest = found[1] or found[4], found[2] or found[5], found[3] or ""
                entries = set(_named_by(glob, names)) - {glob}
                flags += [f"{option}{entry}{rest}" for entry in sorted(entries)]
        return flags

    def annotated(self, ptx: str, names: Names) -> str:
        """With each promise for one kernel as a comment in its body."""
        for found in filter(None, map(_ASSUME_FOR.fullmatch, self.flags)):
            for entry in _named_by(found[2], names):
                header = rf"\.entry\s+{re.escape(entry)}\s*\([^{{;]*\{{"
                ptx = re.sub(header, rf"\g<0> // ptxopt: {found[1]}\n", ptx)
        return ptx
