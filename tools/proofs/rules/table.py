"""Every rule."""

from tools.proofs.rules import bounds, divisions, folds, loops, narrowing

RULES = [*divisions.RULES, *narrowing.RULES, *folds.RULES, *bounds.RULES, *loops.RULES]
