// All-pairs forces in a plane, summed straight into the output arrays.
#include "../prelude.h"

INLINE void nbody(const float *x, const float *y, const float *mass, float *ax, float *ay, int n) {
  int i = global_x();
  if (i >= n) return;
  for (int j = 0; j < n; ++j) {
    float dx = x[j] - x[i], dy = y[j] - y[i];
    float pull = mass[j] / (dx * dx + dy * dy + 0.01f);
    ax[i] += pull * dx;
    ay[i] += pull * dy;
  }
}

struct Arguments {
  const float *__restrict__ x;
  const float *__restrict__ y;
  const float *__restrict__ mass;
  float *__restrict__ ax;
  float *__restrict__ ay;
  int n;
};

extern "C" __global__ void in_struct(Arguments a) {
  nbody(a.x, a.y, a.mass, a.ax, a.ay, a.n);
}

extern "C" __global__ void in_parameters(const float *__restrict__ x, const float *__restrict__ y,
                                         const float *__restrict__ mass, float *__restrict__ ax,
                                         float *__restrict__ ay, int n) {
  nbody(x, y, mass, ax, ay, n);
}
