"""Numba under ptxopt. It needs a GPU.

pip install 'numba-cuda[cu13]' 'ptxopt[jit]' && python numba_smooth.py
"""

import numpy as np
from numba import cuda

import ptxopt

ptxopt.enable("-O3")


@cuda.jit
def smooth(image, out):
    x, y = cuda.grid(2)
    if 0 < y < image.shape[0] - 1 and 0 < x < image.shape[1] - 1:
        out[y, x] = (image[y - 1, x] + image[y + 1, x] + image[y, x - 1] + image[y, x + 1]) / 4


image = np.ones((512, 512), np.float32)
out = np.zeros_like(image)
smooth[(32, 32), (16, 16)](image, out)
print("in the middle:", out[256, 256])
ptxopt.summary()
