"""The code behind ./dev, shared with the tests. docs/development.md is its manual."""

import os
import sys

from tools.paths import BUILD, PYTHON

# Here and in child processes, `import ptxopt` is the checkout's, with the build's library.
sys.path.insert(0, str(PYTHON))
os.environ["PYTHONPATH"] = str(PYTHON)
os.environ.setdefault("PTXOPT_LIBRARY", str(BUILD / "python/libptxopt-python.so"))
