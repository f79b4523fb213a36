"""Every rule."""

from tools.proofs.rules import bounds, divisions, folds, loops, narrowing, remainders

RULES = [*divisions.RULES, *narrowing.RULES, *folds.RULES, *bounds.RULES, *loops.RULES]
RULES += remainders.RULES
