"""Proofs that what ptxopt makes of small kernels does the same, on every launch."""
