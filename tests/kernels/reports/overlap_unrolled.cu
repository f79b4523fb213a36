// Four elements a thread were meant to be in flight together, but each pair of loads waits for the store before it.
// flags: -O3
// want: waits<=1 size<=50
#include "../prelude.h"
extern "C" __global__ void blend(const float *x, const float *y, float *z, float a) {
  int i = blockIdx.x * 1024 + threadIdx.x;
#pragma unroll
  for (int k = 0; k < 4; ++k) z[i + 256 * k] = a * x[i + 256 * k] + y[i + 256 * k];
}
