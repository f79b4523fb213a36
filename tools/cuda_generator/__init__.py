"""Kernels of CUDA C++ made from seeds, and the check of ptxopt on what compilers make of them."""
