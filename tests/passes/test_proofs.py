"""Each rule of ./dev prove."""

import pytest

from tools.proofs.rules.table import RULES


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"proof/{rule.name}")
def test_rule_fires_and_is_proved(optimize, rule):
    rule.check(rule.optimized(optimize))
