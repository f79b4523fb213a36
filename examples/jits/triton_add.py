"""Triton under ptxopt. It compiles for a named target, so it needs no GPU.

pip install triton ptxopt && python triton_add.py
"""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import ptxopt

# The promise: `out` is never one of the inputs.
ptxopt.enable("-O3", "--restrict=add_twice")


@triton.jit
def add_twice(left, right, out, half):
    index = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(out + index, tl.load(left + index) + tl.load(right + index))
    index += half
    tl.store(out + index, tl.load(left + index) + tl.load(right + index))


# On a GPU, add_twice[(half // 128,)](left, right, out, half) compiles it in the same way.
signature = {"left": "*fp32", "right": "*fp32", "out": "*fp32", "half": "i32"}
triton.compile(ASTSource(add_twice, signature), target=GPUTarget("cuda", 90, 32))
ptxopt.summary()
