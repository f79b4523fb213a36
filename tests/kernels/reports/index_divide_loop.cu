// A grid-stride loop splits its index by four sizes that are the same for the whole launch, with a full division for each.
// flags: -O3
// want: loop<=44
#include "../prelude.h"
extern "C" __global__ void add_tiled(const float *a, const float *b, float *out, int n, int w, int h, int bw, int bh) {
#pragma unroll 1
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    int row = i / w, x = i - row * w, y = row % h;
    out[i] = a[i] + b[y % bh * bw + x % bw];
  }
}
