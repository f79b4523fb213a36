"""Targets such as sm_90a: which one a module is for, and how many warps it can keep resident."""

import re

COMMENT_OR_TARGET = re.compile(
    rb"//[^\r\n]*|/\*[\s\S]*?\*/|\.target\s[\w\s,]*?\b(?P<target>sm_\d+[a-z]?)"
)
FOR_OLD_TARGETS = "sm_90"

# Registers are given to a warp in units of 8 a thread, from one of a multiprocessor's partitions
# (NVIDIA's cuda_occupancy.h).
REGISTER_FILE = 65536
REGISTER_UNIT = 8 * 32


def number_of(target: str) -> int:
    return int(re.sub(r"\D", "", target) or 0)


def _directive(ptx: bytes) -> re.Match[bytes] | None:
    return next((each for each in COMMENT_OR_TARGET.finditer(ptx) if each["target"]), None)


def target_of(ptx: bytes) -> str:
    """Empty if the module names none."""
    found = _directive(ptx)
    return found["target"].decode() if found else ""


def retargeted(ptx: bytes, arch: str) -> bytes:
    """Lowers `.target` where it is newer than `arch`, as ptxas goes only forward."""
    found = _directive(ptx)
    if not found or number_of(arch) >= number_of(found["target"].decode()):
        return ptx
    return ptx[: found.start("target")] + arch.encode() + ptx[found.end("target") :]


def _block_slots(sm: int) -> int:
    if sm < 50 or sm == 75 or 80 < sm < 89:
        return 16
    return 24 if sm in (89, 101) or sm >= 110 else 32


def resident_warps(arch: str, registers: int, threads: int = 0) -> int:
    """On a multiprocessor, in whole blocks of `threads`; without that, the most of any launch."""
    sm = number_of(arch)
    slots = 32 if sm == 75 else 48 if 86 <= sm <= 89 or sm == 101 or sm >= 110 else 64
    partitions = 2 if sm == 60 else 4
    units = max(-(-registers // 8), 1)
    warps = min(slots, partitions * (REGISTER_FILE // partitions // (units * REGISTER_UNIT)))
    in_block = -(-threads // 32)
    return in_block * min(warps // in_block, _block_slots(sm)) if in_block else warps
