"""A PTX-to-PTX optimizer. The flags are those of the ptxopt program.

better = ptxopt.optimize(ptx, "--restrict")
"""

from typing import TYPE_CHECKING

from ptxopt import _library
from ptxopt._errors import Error, OptionError, PtxoptWarning
from ptxopt._library import demangle, library_path, passes
from ptxopt._optimize import optimize, run
from ptxopt._results import Diagnostic, Location, Pass, Remark, Result, Statistic

__all__ = [
    "Diagnostic",
    "Error",
    "Location",
    "OptionError",
    "Pass",
    "PtxoptWarning",
    "Remark",
    "Result",
    "Statistic",
    "demangle",
    "library_path",
    "optimize",
    "passes",
    "run",
]

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name: str) -> str:
        """The version is the library's, which an import alone does not load."""
        if name == "__version__":
            return _library.version()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
