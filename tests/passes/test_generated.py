"""A few hundred generated programs; ./dev fuzz runs more."""

from dataclasses import replace

from tools.fuzzing import BATCH, Fuzzer, Outcome
from tools.generator.functions import is_of_buffers
from tools.optimizer import Optimizer, promises
from tools.rewrite_kinds import KINDS

# A few programs from each of many batches, since a batch has one set of flags.
SAMPLES = [range(batch * BATCH, batch * BATCH + 20) for batch in range(30)]


def test_generated_programs_are_rewritten_and_run_alike(build):
    fuzzer = Fuzzer(build)
    total = Outcome()
    for number, seeds in enumerate(SAMPLES):
        total.add(fuzzer.run(seeds, assembles=number % 10 == 0))
        assert not total.failures, [(failure.seed, failure.reason) for failure in total.failures]
    counts = total.counts
    assert counts["inconclusive"] <= 0.05 * counts["programs"]
    # Random conditions often contradict each other, and no input reaches the changes behind them.
    # Nor does any take a branch that fold-ranges removes, which leaves its whole program partial.
    assert counts["partial"] <= 0.2 * counts["programs"]
    assert counts["changed_covered"] >= 0.85 * counts["changed"]
    assert counts["versioned"] >= 0.1 * counts["programs"]
    assert min(counts["fast path"], counts["fallback"]) >= 0.7 * counts["versioned"]
    assert [name for name in fuzzer.passes if total.rewritten_by[name] < 5] == []
    assert [kind for kind in KINDS if total.rewritten_by[kind] < 10] == []


class WithoutRanges(Fuzzer):
    def setting(self, seed):
        setting = super().setting(seed)
        kept = (flag for flag in promises(setting.flags) if "same-or-disjoint" not in flag)
        return replace(setting, flags=(*kept, "--disable=fold-ranges"))


def test_changes_are_reached_where_no_branch_is_decided_or_added(build):
    fuzzer = WithoutRanges(build)
    total = Outcome()
    for seeds in SAMPLES:
        # Programs of buffers have few conditions, and would flatter the share.
        total.add(fuzzer.run([s for s in seeds if not is_of_buffers(s)], assembles=False))
    assert not total.failures, [(failure.seed, failure.reason) for failure in total.failures]
    assert total.counts["partial"] <= 0.15 * total.counts["programs"]


class Spoiler(Optimizer):
    """Loses the checksum of program 3, from the module's second rewrite on."""

    def run(self, ptx, *flags):
        output, printed = super().run(ptx, *flags)
        head, name, rest = output.partition(b".entry k3(")
        if not {"--max-rewrites=0", "--max-rewrites=1"} & set(flags):
            rest = rest.replace(b"], %sum;", b"], 0;", 1)
        return head + name + rest, printed


def test_a_wrong_rewrite_is_found_and_bisected(build):
    fuzzer = Fuzzer(build)
    fuzzer.optimize = Spoiler(build)
    outcome = fuzzer.run(range(8), assembles=False)
    assert [failure.seed for failure in outcome.failures] == [3]
    assert outcome.counts["programs"] == 8
    assert fuzzer.first_bad_rewrite(outcome.failures[0]) == 2
    reduced = fuzzer.reduced(outcome.failures[0])
    assert b"], %sum;" in reduced
    assert len(reduced) < len(outcome.failures[0].program) / 2


class Unsigned(Optimizer):
    """Drops the sign of every 32-bit division, with no test."""

    def run(self, ptx, *flags):
        output, printed = super().run(ptx, *flags)
        return output.replace(b"div.s32", b"div.u32"), printed


def test_a_launch_on_an_edge_shows_what_ordinary_inputs_do_not(build):
    fuzzer = Fuzzer(build, trials=1)
    fuzzer.optimize = Unsigned(build)
    failures = [each for each in fuzzer.run(range(BATCH), assembles=False).failures if each.launch]
    assert failures
    assert fuzzer.first_bad_rewrite(failures[0]) == 0
