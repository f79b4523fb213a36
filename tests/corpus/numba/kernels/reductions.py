"""Sums, scans and histograms."""

import math

from numba import cuda, float32, float64, int32

BLOCK = 256
BINS = 128
ALL_LANES = 0xFFFFFFFF


@cuda.jit("void(float64[::1], float64[::1], float64[::1])")
def squared_error(found, wanted, out):
    partial = cuda.shared.array(BLOCK, float64)
    thread = cuda.threadIdx.x
    partial[thread] = 0
    for i in range(cuda.grid(1), found.size, cuda.gridsize(1)):
        partial[thread] += (found[i] - wanted[i]) ** 2
    half = BLOCK // 2
    while half:
        cuda.syncthreads()
        if thread < half:
            partial[thread] += partial[thread + half]
        half //= 2
    if thread == 0:
        cuda.atomic.add(out, 0, partial[0])


@cuda.jit("void(float32[:, ::1], float32[:, ::1])", fastmath=True)
def softmax_rows(scores, out):
    row, lane = cuda.grid(1) // 32, cuda.laneid
    if row >= scores.shape[0]:
        return
    top = float32(-1e30)
    for column in range(lane, scores.shape[1], 32):
        top = max(top, scores[row, column])
    for bit in range(5):
        top = max(top, cuda.shfl_xor_sync(ALL_LANES, top, 1 << bit))
    total = float32(0)
    for column in range(lane, scores.shape[1], 32):
        out[row, column] = math.exp(scores[row, column] - top)
        total += out[row, column]
    for bit in range(5):
        total += cuda.shfl_xor_sync(ALL_LANES, total, 1 << bit)
    for column in range(lane, scores.shape[1], 32):
        out[row, column] /= total


@cuda.jit("void(int32[::1], int32[::1], int32[::1])")
def scan_blocks(counts, offsets, totals):
    running = cuda.shared.array(BLOCK, int32)
    thread, i = cuda.threadIdx.x, cuda.grid(1)
    running[thread] = counts[i] if i < counts.size else 0
    reach = 1
    while reach < BLOCK:
        cuda.syncthreads()
        earlier = running[thread - reach] if thread >= reach else 0
        cuda.syncthreads()
        running[thread] += earlier
        reach *= 2
    if i < counts.size:
        offsets[i] = running[thread] - counts[i]
    if thread == BLOCK - 1:
        totals[cuda.blockIdx.x] = running[thread]


@cuda.jit("void(float32[::1], float32, float32, int32[::1])")
def log_histogram(energies, lowest, highest, out):
    bins = cuda.shared.array(BINS, int32)
    for at in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        bins[at] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), energies.size, cuda.gridsize(1)):
        if lowest <= energies[i] < highest:
            at = int(BINS * math.log(energies[i] / lowest) / math.log(highest / lowest))
            cuda.atomic.add(bins, at, 1)
    cuda.syncthreads()
    for at in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        cuda.atomic.add(out, at, bins[at])


@cuda.jit(device=True)
def bin_of(edges, value):
    low, high = 0, len(edges) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if edges[middle] <= value:
            low = middle
        else:
            high = middle
    return low


@cuda.jit("void(float64[:], float64[:], float64[:], float64[::1], float64[:, ::1])")
def weighted_histogram(xs, ys, weights, edges, out):
    """The first three are columns of one table."""
    i = cuda.grid(1)
    if i < xs.size and not math.isnan(weights[i]):
        cuda.atomic.add(out, (bin_of(edges, xs[i]), bin_of(edges, ys[i])), weights[i])


@cuda.jit("void(float64[::1], int64, float64[::1], float64[::1])")
def rolling_moments(prices, width, means, deviations):
    i = cuda.grid(1)
    if not width <= i <= prices.size:
        return
    mean = squares = 0.0
    for seen, price in enumerate(prices[i - width : i]):
        change = price - mean
        mean += change / (seen + 1)
        squares += change * (price - mean)
    means[i - 1], deviations[i - 1] = mean, math.sqrt(squares / width)
