"""RawKernel, with CUDA C++ as Python's users write it, and kernels in Python for cupyx.jit."""

import cupy as cp
from cupyx import jit

SOURCES = {
    "back_project": """
    (const float* sinogram, const float* angles, float* image, int views, int side) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= side || y >= side) return;
        for (int view = 0; view < views; view++) {
            float t = (x - side / 2) * __cosf(angles[view]) + (y - side / 2) * __sinf(angles[view]);
            int bin = floorf(t) + side / 2;
            float along = t - floorf(t);
            if (bin >= 0 && bin + 1 < side)
                image[y * side + x] += (1 - along) * sinogram[view * side + bin]
                                       + along * sinogram[view * side + bin + 1];
        }
    }""",
    "sparse_rows": """
    (const int* starts, const int* columns, const double* values, const double* x, double* y,
     int rows) {
        int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
        if (row >= rows) return;
        double total = 0;
        for (int at = starts[row] + lane; at < starts[row + 1]; at += 32)
            total += values[at] * x[columns[at]];
        for (int reach = 16; reach; reach /= 2) total += __shfl_down_sync(~0u, total, reach);
        if (lane == 0) y[row] = total;
    }""",
    "shortest_paths": """
    (const float* left, const float* right, float* out, int nodes) {
        __shared__ float a[16][16], b[16][16];
        int tx = threadIdx.x, ty = threadIdx.y;
        int row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
        float best = 1e30f;
        for (int start = 0; start < nodes; start += 16) {
            a[ty][tx] = left[row * nodes + start + tx];
            b[ty][tx] = right[(start + ty) * nodes + column];
            __syncthreads();
            for (int k = 0; k < 16; k++) best = fminf(best, a[ty][k] + b[k][tx]);
            __syncthreads();
        }
        out[row * nodes + column] = best;
    }""",
    "nearest_eight": """
    (const float3* points, int count, int* out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= count) return;
        float distances[8];
        for (int k = 0; k < 8; k++) distances[k] = 1e30f;
        for (int j = 0; j < count; j++) {
            float d = norm3df(points[i].x - points[j].x, points[i].y - points[j].y,
                              points[i].z - points[j].z);
            if (j == i || d >= distances[7]) continue;
            int k = 7;
            for (; k > 0 && distances[k - 1] > d; k--) {
                distances[k] = distances[k - 1];
                out[i * 8 + k] = out[i * 8 + k - 1];
            }
            distances[k] = d;
            out[i * 8 + k] = j;
        }
    }""",
    "colour_histogram": """
    (const unsigned char* pixels, long long count, unsigned* out) {
        __shared__ unsigned bins[3 * 256];
        for (int at = threadIdx.x; at < 3 * 256; at += blockDim.x) bins[at] = 0;
        __syncthreads();
        long long stride = gridDim.x * blockDim.x;
        for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
            for (int c = 0; c < 3; c++) atomicAdd(&bins[c * 256 + pixels[3 * i + c]], 1);
        __syncthreads();
        for (int at = threadIdx.x; at < 3 * 256; at += blockDim.x) atomicAdd(&out[at], bins[at]);
    }""",
    "push_charges": """
    (double* x, double* v, const double* field, int count, int cells, double step) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= count) return;
        int cell = x[i];
        double along = x[i] - cell;
        v[i] += step * ((1 - along) * field[cell] + along * field[(cell + 1) % cells]);
        x[i] += step * v[i];
        if (x[i] < 0) x[i] += cells;
        if (x[i] >= cells) x[i] -= cells;
    }""",
}


@jit.rawkernel()
def game_of_life(old, out, height, width):
    across, down = jit.grid(2)
    x, y = cp.int32(across), cp.int32(down)
    if y < height and x < width:
        alive = -old[y, x]
        for dy in range(3):
            for dx in range(3):
                alive += old[(y + height + dy - 1) % height, (x + width + dx - 1) % width]
        out[y, x] = alive == 3 or (alive == 2 and old[y, x] == 1)


@jit.rawkernel()
def moving_average(series, out, steps, count, rate):
    column = cp.int32(jit.grid(1))
    if column < count:
        out[0, column] = series[0, column]
        for step in range(1, steps):
            out[step, column] = out[step - 1, column] * (1 - rate) + rate * series[step, column]


def run():
    for name, source in SOURCES.items():
        cp.RawKernel(f'extern "C" __global__ void {name}{source}', name).compile()
    board = cp.empty((2, 512, 512), "i")
    game_of_life[(32, 32), (16, 16)](board[0], board[1], 512, 512)
    series = cp.empty((4096, 250), "d").T
    moving_average[16, 256](series, cp.empty((250, 4096), "d"), 250, 4096, 0.1)
