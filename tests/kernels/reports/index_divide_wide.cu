// A flat index that fits 32 bits is split into three coordinates with 64-bit divisions.
// flags: -O3
// want: loop<=55 calls<=0
#include "../prelude.h"
struct Walk { u64 total, size[3]; long long step[3]; };
extern "C" __global__ void gather3(const char *in, float *out, Walk w) {
#pragma unroll 1
  for (u64 i = global_x(); i < w.total; i += gridDim.x * blockDim.x) {
    u64 left = i;
    long long at = 0;
    for (int d = 2; d >= 0; --d) { at += left % w.size[d] * w.step[d]; left /= w.size[d]; }
    out[i] += *(const float *)(in + at);
  }
}
