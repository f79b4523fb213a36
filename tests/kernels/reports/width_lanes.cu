// An aligned vector is handed by reference to a per-lane operation, so its lanes are loaded and stored one at a time.
// flags: -O3
// want: loads<=1 stores<=1
#include "../prelude.h"
struct alignas(16) Quad { float lane[4]; };
INLINE void gain(Quad &to, const Quad &from, float g) { for (int k = 0; k < 4; ++k) to.lane[k] = from.lane[k] * g; }
extern "C" __global__ void amplify(const float *in, float *out, float g, int quads) {
  int i = global_x();
  if (((u64)in | (u64)out) & 15) return;
  if (i < quads) gain(((Quad *)out)[i], ((const Quad *)in)[i], g);
}
