"""Compiles a Triton kernel ahead of time, with no GPU, and writes its cubin."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def add(left, right, out, count):
    index = tl.program_id(0) * 256 + tl.arange(0, 256)
    inside = index < count
    tl.store(out + index, tl.load(left + index, inside) + tl.load(right + index, inside), inside)


signature = {"left": "*fp32", "right": "*fp32", "out": "*fp32", "count": "i32"}
kernel = triton.compile(ASTSource(add, signature), target=GPUTarget("cuda", 90, 32))
Path(sys.argv[1]).write_bytes(kernel.asm["cubin"])
