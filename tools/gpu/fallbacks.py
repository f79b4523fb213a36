"""Finds on the executor which way a launch goes at a test, and one that goes the other way."""

import re
from dataclasses import dataclass
from typing import Any

from tools import cache
from tools.checker import Checker, Comparison
from tools.gpu.launches import Launch
from tools.gpu.variations import Variation, variations
from tools.process import DevError
from tools.ptx_text import functions

BLOCKS = 3
"""The first, the second and the last."""
STEPS_TO_A_TEST = 2000
ENTRY_TEST = re.compile(rb"@(!?)(?=\S+\s+bra(?:\.uni)?\s+\$ptxopt_fallback;)")
LOOP_TEST = re.compile(rb"@(!?)(?=\S+\s+bra(?:\.uni)?\s+\$ptxopt_fallback_loop\d+;)")
# The executor reports a race only in a kernel whose threads pause between barriers.
PAUSE = "bar.warp.sync 0xffffffff;"

Touches = dict[str, set[int]]
"""Offsets, by buffer."""


def _reached_code(ptx: bytes, kernel: str) -> bytes:
    texts = functions(ptx)
    makes_calls = re.search(r"\bcall\b", texts[kernel])
    callees = [text for text in texts.values() if makes_calls and text.startswith(".func")]
    return "".join([texts[kernel], *callees]).encode()


def has_test(ptx: bytes, kernel: str) -> bool:
    return b"$ptxopt_fallback" in _reached_code(ptx, kernel)


def with_test_inverted(ptx: bytes, kernel: str) -> bytes:
    """For a launch that passes the test: it is computed in full, and then the fallback runs."""
    test = ENTRY_TEST if ENTRY_TEST.search(_reached_code(ptx, kernel)) else LOOP_TEST
    return test.sub(lambda found: b"@" if found[1] else b"@!", ptx)


def _touches(trial: dict[str, Any], key: str) -> Touches:
    found: Touches = {buffer["name"]: set() for buffer in trial["buffers"]}
    for address, text in trial[key]:
        for buffer in trial["buffers"]:
            if 0 <= (start := address - buffer["address"]) < buffer["size"]:
                found[buffer["name"]].update(range(start, start + len(text) // 2))
    return found


@dataclass(frozen=True)
class Footprint:
    touched: Touches
    written: Touches
    instructions: int

    def outputs(self) -> set[str]:
        return {name for name, offsets in self.written.items() if offsets}

    def lies_within(self, other: "Footprint") -> bool:
        pairs = ((self.touched, other.touched), (self.written, other.written))
        return all(ours[name] <= theirs[name] for ours, theirs in pairs for name in ours)


@dataclass(frozen=True)
class Versions:
    """A module as it came, optimized, and optimized with --fallback=trap."""

    checker: Checker
    original: bytes
    optimized: bytes
    trapping: bytes
    promises: tuple[str, ...] = ()

    def _run(self, before: bytes, after: bytes, launch: Launch, *flags: str) -> Comparison:
        with cache.scratch() as folder:
            (folder / "k.launch").write_text(launch.text())
            chosen = [f"--launch={folder / 'k.launch'}", f"--kernel={launch.kernel}"]
            return self.checker(
                before, after, *chosen, f"--blocks={BLOCKS}", *self.promises, *flags
            )

    def _traps(self, launch: Launch, *flags: str) -> bool:
        record = self._run(self.trapping, self.trapping, launch, *flags).records[launch.kernel]
        return "the kernel traps" in record.get("reason", "")

    def takes_fast_path(self, launch: Launch) -> bool:
        return self._run(self.original, self.trapping, launch).runs_alike(launch.kernel)

    def takes_fallback(self, launch: Launch) -> bool:
        """The trap is not the kernel's own, since the other two modules finish."""
        return self._traps(launch) and self._run(self.original, self.optimized, launch).runs_alike(
            launch.kernel
        )

    def _footprint(self, launch: Launch, blocks: int = BLOCKS) -> Footprint | None:
        """Of the original; None if it faults, or if the threads of a block race."""
        body = rf"(\.entry\s+{re.escape(launch.kernel)}\s*\([^{{]*\{{)"
        watched = re.sub(body, rf"\1 {PAUSE}", self.original.decode()).encode()
        run = self._run(watched, watched, launch, "--dump", "--counts", f"--blocks={blocks}")
        if run.verdict != "agree":
            return None
        (trial,) = run.trials
        instructions = run.records[launch.kernel]["before"]["instructions"]
        return Footprint(_touches(trial, "initial"), _touches(trial, "written"), instructions)

    def _is_fair(self, variation: Variation, plain: Footprint) -> bool:
        """It does about the same work, and its blocks stay where they belong. The executor runs a
        few in turn, so a race between them, or another's fault, would show only on the GPU."""
        footprint = self._footprint(variation.launch)
        if not footprint or not 0.5 < footprint.instructions / plain.instructions < 2:
            return False
        if shared := variation.shared:
            return all(
                each is not None
                and min(each.touched[shared.name] - each.written[shared.name], default=shared.size)
                >= shared.size
                for each in (footprint, self._footprint(variation.launch, 1))
            )
        return not variation.may_move_accesses or footprint.lies_within(plain)

    def _varied(self, launch: Launch, to_fallback: bool) -> Variation | None:
        plain = self._footprint(launch)
        if not plain:
            return None
        goes_there = self.takes_fallback if to_fallback else self.takes_fast_path
        for variation in variations(launch, plain.outputs()):
            if (
                self._traps(variation.launch, f"--steps={STEPS_TO_A_TEST}") == to_fallback
                and self._is_fair(variation, plain)
                and goes_there(variation.launch)
            ):
                return variation
        return None

    def fallback_launch(self, launch: Launch) -> Variation | None:
        """From one that takes the fast path."""
        return self._varied(launch, to_fallback=True)

    def fast_launch(self, launch: Launch) -> Variation | None:
        """From one that takes the fallback."""
        return self._varied(launch, to_fallback=False)

    def inverted(self, launch: Launch) -> bytes:
        """The optimized module, made to send a launch that passes its test to the fallback."""
        optimized, trapping = (
            with_test_inverted(ptx, launch.kernel) for ptx in (self.optimized, self.trapping)
        )
        turned = Versions(self.checker, self.original, optimized, trapping, self.promises)
        if not turned.takes_fallback(launch):
            raise DevError(f"the test of '{launch.kernel}' cannot be inverted")
        return optimized
