// Four totals in global memory are loaded and stored on every trip of an inner loop, inside an outer loop with barriers.
// flags: -O3
// want: loop_stores<=0
#include "../prelude.h"
struct Body { float x, y, z, q; };
struct Cell { const Body *bodies; const float *charge; const int *nearby; Body *field; int count; };
extern "C" __global__ void pull(Cell c) {
  __shared__ Body tile[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  Body me = c.bodies[i];
  for (int b = 0; b < c.count; ++b) {
    int from = c.nearby[blockIdx.x * c.count + b] * 64;
    tile[t & 63] = c.bodies[from + (t & 63)];
    __syncthreads();
#pragma unroll 1
    for (int j = 0; j < 64; ++j) {
      float dx = me.x - tile[j].x, dy = me.y - tile[j].y, dz = me.z - tile[j].z, w = c.charge[from + j];
      c.field[i].x += w * dx; c.field[i].y += w * dy; c.field[i].z += w * dz; c.field[i].q += w;
    }
    __syncthreads();
  }
}
