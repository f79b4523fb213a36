"""A PTX-to-PTX optimizer. The flags are those of the ptxopt program.

better = ptxopt.optimize(ptx, "--restrict")
ptxopt.enable("-O3")  # for Triton, Numba, Warp and CuPy
"""

from typing import TYPE_CHECKING

from ptxopt import _library
from ptxopt._errors import Error, OptionError, PtxoptWarning
from ptxopt._jits.control import disable, enable
from ptxopt._jits.gains import Figures, Gain, gains, summary
from ptxopt._library import demangle, library_path, passes
from ptxopt._optimize import optimize, run
from ptxopt._results import Diagnostic, Location, Pass, Remark, Result, Statistic

__all__ = [
    "Diagnostic",
    "Error",
    "Figures",
    "Gain",
    "Location",
    "OptionError",
    "Pass",
    "PtxoptWarning",
    "Remark",
    "Result",
    "Statistic",
    "demangle",
    "disable",
    "enable",
    "gains",
    "library_path",
    "optimize",
    "passes",
    "run",
    "summary",
]

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name: str) -> str:
        """The version is the library's, which an import alone does not load."""
        if name == "__version__":
            return _library.version()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
