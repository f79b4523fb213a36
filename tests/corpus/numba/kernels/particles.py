"""Particles, random walks and graphs."""

import math

import numpy as np
from numba import cuda, float32, from_dtype, void
from numba.cuda.random import xoroshiro128p_normal_float32, xoroshiro128p_type

BLOCK = 128
FIELDS = ("x", "y", "vx", "vy", "age")
SPARK = from_dtype(np.dtype([(name, np.float32) for name in FIELDS], align=True))


@cuda.jit("void(float32[:, ::1], float32[:, ::1], float32)", fastmath=True)
def gravity(bodies, pull, softening):
    """A body is x, y, z and mass, and their number a multiple of the block's size."""
    near = cuda.shared.array((BLOCK, 4), float32)
    i, thread = cuda.grid(1), cuda.threadIdx.x
    ax = ay = az = float32(0)
    for start in range(0, len(bodies), BLOCK):
        for k in range(4):
            near[thread, k] = bodies[start + thread, k]
        cuda.syncthreads()
        for j in range(BLOCK):
            dx = near[j, 0] - bodies[i, 0]
            dy = near[j, 1] - bodies[i, 1]
            dz = near[j, 2] - bodies[i, 2]
            squared = dx * dx + dy * dy + dz * dz + softening
            strength = near[j, 3] / (squared * math.sqrt(squared))
            ax, ay, az = ax + strength * dx, ay + strength * dy, az + strength * dz
        cuda.syncthreads()
    pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az


@cuda.jit("void(float64[:, ::1], int32[:, ::1], int32[::1], float64[::1], float64[:, ::1])")
def pair_forces(positions, neighbours, counts, box, forces):
    i = cuda.grid(1)
    if i >= len(positions):
        return
    apart = cuda.local.array(3, np.float64)
    for j in neighbours[i, : counts[i]]:
        squared = 0.0
        for k in range(3):
            apart[k] = positions[i, k] - positions[j, k]
            apart[k] -= box[k] * round(apart[k] / box[k])
            squared += apart[k] ** 2
        if squared < 6.25:
            sixth = 1 / squared**3
            for k in range(3):
                forces[i, k] += 24 * sixth * (2 * sixth - 1) / squared * apart[k]


@cuda.jit("void(float64[:, ::1], float64[:, ::1], float64[:, ::1], float64[::1], float64)")
def kick_and_drift(positions, velocities, forces, masses, step):
    i = cuda.grid(1)
    if i < len(masses):
        for k in range(3):
            velocities[i, k] += step * forces[i, k] / masses[i]
            positions[i, k] += step * velocities[i, k]


@cuda.jit("void(float32[:, ::1], float32[::1], float32, float32[:, ::1])")
def deposit_charge(positions, charges, spacing, grid):
    i = cuda.grid(1)
    if i >= len(charges):
        return
    x, y = positions[i, 0] / spacing, positions[i, 1] / spacing
    left, top = math.floor(x), math.floor(y)
    for dy in range(2):
        for dx in range(2):
            share = (1 - abs(x - left - dx)) * (1 - abs(y - top - dy))
            cell = int(top + dy) % grid.shape[0], int(left + dx) % grid.shape[1]
            cuda.atomic.add(grid, cell, charges[i] * share)


@cuda.jit(void(SPARK[::1], float32))
def move_sparks(sparks, step):
    i = cuda.grid(1)
    if i < sparks.size:
        spark = sparks[i]
        spark.vy -= float32(9.81) * step
        spark.x += spark.vx * step
        spark.y += spark.vy * step
        spark.age += step
        if spark.y < 0:
            spark.y, spark.vy = -spark.y, float32(-0.6) * spark.vy


@cuda.jit(void(xoroshiro128p_type[::1], float32[::1], float32, float32, float32[::1]))
def barrier_option(states, volatilities, strike, barrier, payoffs):
    path = cuda.grid(1)
    if path >= payoffs.size:
        return
    price = float32(1)
    for volatility in volatilities:
        shock = xoroshiro128p_normal_float32(states, path)
        price *= math.exp(volatility * (shock - float32(0.5) * volatility))
        if price > barrier:
            payoffs[path] = 0
            return
    payoffs[path] = max(price - strike, 0)


@cuda.jit("void(int64[::1], int32[::1], int32[::1], int32[::1], int32[::1], int32[::1], int64)")
def widen_frontier(starts, targets, frontier, depths, following, length, depth):
    i = cuda.grid(1)
    if i < frontier.size:
        node = frontier[i]
        for target in targets[starts[node] : starts[node + 1]]:
            if cuda.atomic.cas(depths, target, -1, depth) == -1:
                following[cuda.atomic.add(length, 0, 1)] = target
