"""python -m ptxopt.report is ptxopt-report."""

import sys

from ptxopt.report.cli import main

if __name__ == "__main__":
    sys.exit(main())
