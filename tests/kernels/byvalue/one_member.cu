// One member of a by-value struct is copied into a helper, which indexes it.
#include "../prelude.h"
struct Kernel1d { float weight[40]; int radius; };
struct Blur { const float *in; float *out; int n; Kernel1d across, down; };
INLINE float weighted(Kernel1d k, const float *at) {
  float sum = 0.f;
  for (int d = 0; d <= k.radius; ++d) sum += k.weight[d] * at[d];
  return sum;
}
extern "C" __global__ void blur_down(Blur b) {
  int i = global_x();
  if (i < b.n) b.out[i] = weighted(b.down, b.in + i);
}
