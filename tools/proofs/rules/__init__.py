"""The rules, by subject. `rule.py` says how their kernels are written."""
