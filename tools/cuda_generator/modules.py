"""A module of many generated kernels, taken apart so that any of them can be put together again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

TOP_LEVEL = re.compile(rb"\n(?=\.(?:visible|weak|extern|entry|func|global|const|shared)\b)")
NAMESPACE = re.compile(r"k(\d+)_")


def seed_in(name: str) -> int | None:
    """The last, since nvcc starts a private function's name with that of the first kernel."""
    found = NAMESPACE.findall(name)
    return int(found[-1]) if found else None


@dataclass(frozen=True)
class Part:
    """One kernel, with its helpers and variables."""

    common: tuple[bytes, ...]
    """What belongs to no kernel, the header first."""
    own: bytes


def split(ptx: bytes) -> dict[int, Part]:
    header, *items = TOP_LEVEL.split(ptx)
    owned: dict[int | None, list[bytes]] = {None: [header]}
    for item in items:
        owned.setdefault(seed_in(item.partition(b"\n")[0].decode()), []).append(item)
    common = tuple(owned[None])
    return {
        seed: Part(common, b"\n".join(own).rstrip())
        for seed, own in owned.items()
        if seed is not None
    }


def join(parts: Iterable[Part]) -> bytes:
    listed = list(parts)
    common = dict.fromkeys(item for part in listed for item in part.common[1:])
    return b"\n".join([listed[0].common[0], *common, *(part.own for part in listed), b""])
