"""Stencils and images."""

import math

import numpy as np
from numba import cuda, float32

TILE = 16
HALOED = TILE + 2
LATTICE_X = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1], np.int32)
LATTICE_Y = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1], np.int32)
LATTICE_WEIGHTS = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4, np.float32)


@cuda.jit("void(float64[:, ::1], float64[:, ::1], float64)")
def heat_step(old, new, rate):
    j, i = cuda.grid(2)
    if 0 < i < old.shape[0] - 1 and 0 < j < old.shape[1] - 1:
        around = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
        new[i, j] = old[i, j] + rate * (around - 4 * old[i, j])


@cuda.jit("void(float32[:, :, ::1], float32[:, :, ::1], float32[:, :, ::1], float32)")
def wave_step(now, before, speed, step):
    k, j, i = cuda.grid(3)
    nx, ny, nz = now.shape
    if min(i, j, k) < 2 or i >= nx - 2 or j >= ny - 2 or k >= nz - 2:
        return
    curvature = float32(-7.5) * now[i, j, k]
    for reach in range(1, 3):
        weight = float32(4 / 3) if reach == 1 else float32(-1 / 12)
        curvature += weight * (now[i - reach, j, k] + now[i + reach, j, k])
        curvature += weight * (now[i, j - reach, k] + now[i, j + reach, k])
        curvature += weight * (now[i, j, k - reach] + now[i, j, k + reach])
    courant = speed[i, j, k] * step
    before[i, j, k] = float32(2) * now[i, j, k] - before[i, j, k] + courant**2 * curvature


@cuda.jit("void(float32[:, :], float32[:, :], int64)")
def relax_one_colour(potential, charge, colour):
    """Both arrays are views of the inside of padded grids."""
    j, i = cuda.grid(2)
    rows, columns = potential.shape
    if i < rows and j < columns and (i + j) % 2 == colour:
        around = potential[i - 1, j] + potential[(i + 1) % rows, j]
        around += potential[i, j - 1] + potential[i, (j + 1) % columns]
        potential[i, j] = 0.25 * (around + charge[i, j])


@cuda.jit("void(uint8[:, :, ::1], float32[:, ::1], uint8[:, :, ::1])")
def filter_image(image, weights, out):
    x, y = cuda.grid(2)
    height, width, channels = image.shape
    if y >= height or x >= width:
        return
    reach = weights.shape[0] // 2
    for channel in range(channels):
        total = 0.0
        for dy in range(-reach, reach + 1):
            for dx in range(-reach, reach + 1):
                row = min(max(y + dy, 0), height - 1)
                column = min(max(x + dx, 0), width - 1)
                total += weights[dy + reach, dx + reach] * image[row, column, channel]
        out[y, x, channel] = min(max(total, 0), 255)


@cuda.jit("void(float32[:, ::1], float32[:, ::1])")
def edge_strength(image, out):
    tile = cuda.shared.array((HALOED, HALOED), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    top, left = cuda.blockIdx.y * TILE - 1, cuda.blockIdx.x * TILE - 1
    for row in range(ty, HALOED, TILE):
        for column in range(tx, HALOED, TILE):
            y, x = top + row, left + column
            inside = 0 <= y < image.shape[0] and 0 <= x < image.shape[1]
            tile[row, column] = image[y, x] if inside else 0
    cuda.syncthreads()
    x, y = cuda.grid(2)
    if y < out.shape[0] and x < out.shape[1]:
        across = tile[ty + 1, tx + 2] - tile[ty + 1, tx]
        down = tile[ty + 2, tx + 1] - tile[ty, tx + 1]
        out[y, x] = math.hypot(across, down)


@cuda.jit("void(uint16[:, ::1], uint16[:, ::1])")
def despeckle(image, out):
    x, y = cuda.grid(2)
    if not (0 < y < image.shape[0] - 1 and 0 < x < image.shape[1] - 1):
        return
    window = cuda.local.array(9, np.uint16)
    for count in range(9):
        value = image[y + count // 3 - 1, x + count % 3 - 1]
        place = count
        while place > 0 and window[place - 1] > value:
            window[place] = window[place - 1]
            place -= 1
        window[place] = value
    out[y, x] = window[4]


@cuda.jit("void(float32[:, :, ::1], float32[:, :, ::1], boolean[:, ::1], float32)")
def collide_and_stream(old, new, solid, relaxation):
    x, y = cuda.grid(2)
    height, width = solid.shape
    if y >= height or x >= width or solid[y, x]:
        return
    flow = cuda.local.array(9, float32)
    density = ux = uy = float32(0)
    for q in range(9):
        flow[q] = old[q, (y - LATTICE_Y[q]) % height, (x - LATTICE_X[q]) % width]
        density += flow[q]
        ux += flow[q] * LATTICE_X[q]
        uy += flow[q] * LATTICE_Y[q]
    ux /= density
    uy /= density
    for q in range(9):
        along = 3 * (LATTICE_X[q] * ux + LATTICE_Y[q] * uy)
        shape = 1 + along + 0.5 * along**2 - 1.5 * (ux * ux + uy * uy)
        new[q, y, x] = flow[q] + relaxation * (LATTICE_WEIGHTS[q] * density * shape - flow[q])


@cuda.jit("void(complex128[:, ::1], int32[:, ::1], int64)")
def newton_basins(points, steps, limit):
    start_x, start_y = cuda.grid(2)
    stride_x, stride_y = cuda.gridsize(2)
    for y in range(start_y, points.shape[0], stride_y):
        for x in range(start_x, points.shape[1], stride_x):
            z, taken = points[y, x], 0
            while taken < limit and abs(z * z * z - 1) > 1e-9:
                z -= (z * z * z - 1) / (3 * z * z)
                taken += 1
            points[y, x], steps[y, x] = z, taken
