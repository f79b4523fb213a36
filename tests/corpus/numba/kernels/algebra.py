"""Vectors and matrices, dense and sparse."""

import math

from numba import cuda, float32, float64

TILE = 16
PADDED = TILE + 1
ORDER = 4


@cuda.jit("void(float32[::1], float32[::1], float32[::1], float32[::1], float64, int64)")
def adam_step(weights, gradient, mean, variance, rate, step):
    for i in range(cuda.grid(1), weights.size, cuda.gridsize(1)):
        mean[i] = 0.9 * mean[i] + 0.1 * gradient[i]
        variance[i] = 0.999 * variance[i] + 0.001 * gradient[i] ** 2
        spread = math.sqrt(variance[i] / (1 - 0.999**step))
        weights[i] -= rate * mean[i] / (1 - 0.9**step) / (spread + 1e-8)


@cuda.jit("void(float64[:, ::1], float64[::1, :], float64[:, ::1])")
def product_in_place(left, right, out):
    column, row = cuda.grid(2)
    if row < out.shape[0] and column < out.shape[1]:
        out[row, column] = 0
        for k in range(left.shape[1]):
            out[row, column] += left[row, k] * right[k, column]


@cuda.jit("void(float32[:, ::1], float32[:, ::1])", fastmath=True)
def gram_matrix(samples, out):
    upper = cuda.shared.array((TILE, PADDED), float32)
    lower = cuda.shared.array((TILE, PADDED), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    other = cuda.blockIdx.x * TILE + ty
    count, features = samples.shape
    total = float32(0)
    for start in range(0, features, TILE):
        k = start + tx
        upper[ty, tx] = samples[row, k] if row < count and k < features else float32(0)
        lower[ty, tx] = samples[other, k] if other < count and k < features else float32(0)
        cuda.syncthreads()
        for k in range(TILE):
            total += upper[ty, k] * lower[tx, k]
        cuda.syncthreads()
    if row < count and column < count:
        out[row, column] = total


@cuda.jit("void(int32[::1], int32[::1], float64[::1], float64[::1], float64[::1], float64[::1])")
def sparse_residual(starts, columns, values, x, wanted, residual):
    row = cuda.grid(1)
    if row < residual.size:
        total = wanted[row]
        for at in range(starts[row], starts[row + 1]):
            total -= values[at] * x[columns[at]]
        residual[row] = total


@cuda.jit("void(float64[:, ::1], float64[:, ::1], float64[:, ::1], float64[:, ::1])")
def solve_tridiagonal(below, diagonal, above, sides):
    system = cuda.grid(1)
    if system >= sides.shape[1]:
        return
    a, b, c, d = below[:, system], diagonal[:, system], above[:, system], sides[:, system]
    for i in range(1, len(d)):
        factor = a[i] / b[i - 1]
        b[i] -= factor * c[i - 1]
        d[i] -= factor * d[i - 1]
    d[-1] /= b[-1]
    for i in range(len(d) - 2, -1, -1):
        d[i] = (d[i] - c[i] * d[i + 1]) / b[i]


@cuda.jit("void(float64[:, :, ::1], float64[::1])")
def log_determinants(matrices, out):
    which = cuda.grid(1)
    if which >= len(out):
        return
    factor = cuda.local.array((ORDER, ORDER), float64)
    total = 0.0
    for i in range(ORDER):
        for j in range(i + 1):
            rest = matrices[which, i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]
        total += 2 * math.log(factor[i, i])
    out[which] = total


@cuda.jit(device=True)
def squared_distance(one, other):
    total = float32(0)
    for k in range(len(one)):
        total += (one[k] - other[k]) ** 2
    return total


@cuda.jit("void(float32[:, ::1], float32[:, ::1], int32[::1], float32[:, ::1], int32[::1])")
def assign_clusters(points, centres, labels, sums, sizes):
    i = cuda.grid(1)
    if i >= len(points):
        return
    best, nearest = 0, math.inf
    for centre in range(len(centres)):
        distance = squared_distance(points[i], centres[centre])
        if distance < nearest:
            best, nearest = centre, distance
    labels[i] = best
    cuda.atomic.add(sizes, best, 1)
    for k in range(points.shape[1]):
        cuda.atomic.add(sums, (best, k), points[i, k])
