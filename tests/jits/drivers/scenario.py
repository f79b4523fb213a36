"""Runs a test's code in a JIT's environment: scenario.py CODE OUT.

The code has `ptxopt`, and fills the dictionary `seen`. That goes to OUT, with ptxopt's warnings.
"""

import os
import pickle
import sys
import warnings
from pathlib import Path

import ptxopt

code, out = map(Path, sys.argv[1:])
seen = {}
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    exec(
        compile(code.read_text(), code, "exec"),
        {"ptxopt": ptxopt, "seen": seen, "__name__": "test"},
    )
seen["warnings"] = [str(each.message) for each in caught if each.category is ptxopt.PtxoptWarning]
seen["gains"] = ptxopt.gains()
out.write_bytes(pickle.dumps(seen))
sys.stdout.flush()
# CuPy's destructors would call a stand-in for CUDA that is already gone.
os._exit(0)
