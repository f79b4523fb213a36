"""ptxopt.enable(): the hooks into Triton, Numba, Warp and CuPy. docs/jits.md is the manual."""
