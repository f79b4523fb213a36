"""Warp under ptxopt. With no GPU it only compiles.

pip install warp-lang 'ptxopt[jit]' && python warp_diffuse.py
"""

import warp as wp

import ptxopt

ptxopt.enable("-O3")


@wp.kernel(enable_backward=False)
def diffuse(heat: wp.array3d(dtype=float), out: wp.array3d(dtype=float)):
    i, j, k = wp.tid()
    along = heat[i, j + 1, k + 1] + heat[i + 2, j + 1, k + 1]
    across = heat[i + 1, j, k + 1] + heat[i + 1, j + 2, k + 1]
    out[i, j, k] = (along + across + heat[i + 1, j + 1, k] + heat[i + 1, j + 1, k + 2]) / 6.0


if wp.is_cuda_available():
    heat, out = wp.ones((66, 66, 66), dtype=float), wp.zeros((64, 64, 64), dtype=float)
    wp.launch(diffuse, dim=out.shape, inputs=[heat, out])
    print("in the middle:", out.numpy()[32, 32, 32])
else:
    wp.compile_aot_module(diffuse.module, arch=90)
ptxopt.summary()
