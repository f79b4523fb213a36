// The total is stored on every trip, and no load can start before the store above it.
// flags: -O3
// want: loop_stores<=0
#include "../prelude.h"
extern "C" __global__ void product(const float *a, const float *b, float *c, int n, float scale) {
  int col = global_x(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n)
    for (int k = 0; k < n; ++k) c[row * n + col] += scale * a[row * n + k] * b[k * n + col];
}
