// A flat index is split by sizes that are the same for the whole launch, with a full 32-bit division for each.
// flags: --specialize=add_tiled:4=96,5=56,6=12,7=7
// want: size<=56
#include "../prelude.h"
extern "C" __global__ void add_tiled(const float *a, const float *b, float *out, unsigned n, unsigned w, unsigned h,
                                     unsigned bw, unsigned bh) {
  unsigned i = global_x();
  if (i >= n) return;
  unsigned row = i / w, x = i - row * w, y = row % h;
  out[i] = a[i] + b[y % bh * bw + x % bw];
}
