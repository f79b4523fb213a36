// Callers pass one buffer as both dst and grad, so --restrict would be false; other callers pass three buffers.
// flags: --assume=same-or-disjoint
// want: waits<=1 plain<=0
#include "../prelude.h"
extern "C" __global__ void scale_grad(float *dst, const float *x, const float *grad) {
  int i = blockIdx.x * 1024 + threadIdx.x;
#pragma unroll
  for (int k = 0; k < 4; ++k) dst[i + 256 * k] = x[i + 256 * k] * grad[i + 256 * k];
}
