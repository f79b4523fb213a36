// A histogram whose range is kept in memory, and is reread after each atomic add.
#include "../prelude.h"

INLINE void histogram(const float *samples, const float *range, int *bins, int n, int count) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    float position = (samples[i] - range[0]) * range[1];
    int bin = position >= 0.f && position < count ? (int)position : 0;
    ATOMIC_ADD(&bins[bin], 1);
  }
}

struct Arguments {
  const float *__restrict__ samples;
  const float *__restrict__ range;
  int *__restrict__ bins;
  int n;
  int count;
};

extern "C" __global__ void in_struct(Arguments a) {
  histogram(a.samples, a.range, a.bins, a.n, a.count);
}

extern "C" __global__ void in_parameters(const float *__restrict__ samples,
                                         const float *__restrict__ range, int *__restrict__ bins,
                                         int n, int count) {
  histogram(samples, range, bins, n, count);
}
