"""Kernels that loop over whole buffers, for the tests of overlap and alignment."""
