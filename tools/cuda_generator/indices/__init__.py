"""Kernels of index arithmetic, which ptxopt versions at -O3, each with many launches."""
