"""CuPy under ptxopt. It needs a GPU.

pip install 'cupy-cuda13x[ctk]' 'ptxopt[jit]' && python cupy_product.py
"""

import cupy as cp

import ptxopt

ptxopt.enable("-O3")

SOURCE = """
extern "C" __global__ void product(const float *matrix, const float *x, float *y, int size) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int column = 0; column < size; column++)
        y[row] += matrix[column * size + row] * x[column];
}
"""
product = cp.RawKernel(SOURCE, "product")

size = 1024
matrix, x = cp.ones((size, size), cp.float32), cp.ones(size, cp.float32)
y = cp.zeros(size, cp.float32)
product((size // 256,), (256,), (matrix, x, y, cp.int32(size)))
ptxopt.summary()
