"""The faults of tests/faults.toml."""

import re
import tomllib
from dataclasses import dataclass

from tools.paths import ROOT, TESTS
from tools.process import DevError


@dataclass(frozen=True)
class Fault:
    name: str
    pass_name: str
    file: str
    right: str
    wrong: str

    def planted(self) -> str:
        """The text of the file, with the fault in it."""
        pattern = r"\s+".join(map(re.escape, self.right.split()))
        text, count = re.subn(pattern, lambda _: self.wrong, (ROOT / self.file).read_text())
        if count != 1:
            raise DevError(
                f"tests/faults.toml: {self.name}: '{self.right}' occurs {count} times "
                f"in {self.file}, not once"
            )
        return text


def all_faults() -> list[Fault]:
    table = tomllib.loads((TESTS / "faults.toml").read_text())
    return [
        Fault(name, fields["pass"], fields["file"], fields["right"], fields["wrong"])
        for name, fields in table.items()
    ]
