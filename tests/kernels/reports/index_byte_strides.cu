// Views with 64-bit byte strides and integer-typed bases cost a 64-bit multiply and a generic load per element.
// flags: -O3
// want: loop<=32
#include "../prelude.h"
struct Column { u64 base; long long length, stride; };
INLINE float get(Column c, long long i) { return *(const float *)(c.base + (i < 0 ? i + c.length : i) * c.stride); }
extern "C" __global__ void nearest(Column x, Column y, Column z, float *out, long long first) {
  long long i = global_x();
  float px = get(x, i), py = get(y, i), pz = get(z, i), best = 1e30f;
#pragma unroll 1
  for (long long j = first; j < x.length; ++j) {
    float a = px - get(x, j), b = py - get(y, j), c = pz - get(z, j), d = a * a + b * b + c * c;
    best = d < best ? d : best;
  }
  out[i] = best;
}
