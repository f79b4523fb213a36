"""Test modules that carry their own expectations. docs/development.md lists the directives."""

import re
from dataclasses import dataclass
from pathlib import Path

from tools import ptx_text

DIRECTIVE = re.compile(r"//\s*(?:([a-z-]+):\s+(.*?)|(unchanged))\s*")
KNOWN = {"flags", "keep", "never", "unchanged", "remark", "check"}


@dataclass(frozen=True)
class Case:
    text: bytes
    directives: list[tuple[str, str]]

    @classmethod
    def read(cls, path: Path):
        text = path.read_bytes()
        why, *lines = text.decode().splitlines()
        assert why.startswith("//"), "the first line must say why"
        assert not DIRECTIVE.fullmatch(why), "the first line must say why"
        matches = filter(None, map(DIRECTIVE.fullmatch, lines))
        case = cls(text, [(match[1] or match[3], match[2]) for match in matches])
        names = {name for name, _ in case.directives}
        assert names <= KNOWN, f"unknown directives: {names - KNOWN}"
        assert names - {"flags", "check"}, "the case expects nothing"
        assert case.values("check") in ([], ["inconclusive"]), "check: takes 'inconclusive'"
        return case

    def values(self, directive):
        return [value for name, value in self.directives if name == directive]

    @property
    def flags(self):
        return " ".join(self.values("flags")).split()

    def unmet(self, output, remarks):
        """Each expectation that this output and these remarks do not meet."""
        code = ptx_text.without_comments(output)
        holds = {
            "keep": lambda pattern: re.search(pattern, code),
            "never": lambda pattern: not re.search(pattern, code),
            "remark": lambda pattern: re.search(pattern, remarks),
            "unchanged": lambda _: output == self.text,
        }
        return [
            f"{name}: {value}" if value else name
            for name, value in self.directives
            if name in holds and not holds[name](value)
        ]
