"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / "python"
TESTS = ROOT / "tests"
CACHE = Path(os.environ.get("PTXOPT_CACHE") or ROOT / ".cache").resolve()
BUILD = Path(os.environ.get("PTXOPT_BUILD") or ROOT / "build").resolve()
