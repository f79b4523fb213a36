// A lambda captures a by-value struct by copy, and is itself passed on by value.
#include "../prelude.h"
struct Species { double charge[10], mass[10]; int count; };
template <class Body> INLINE void for_each(int n, Body body) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) body(i);
}
extern "C" __global__ void charge_density(Species s, const double *density, double *out, int n) {
  for_each(n, [=](int i) {
    double sum = 0;
    for (int k = 0; k < s.count; ++k) sum += s.charge[k] / s.mass[k] * density[k * n + i];
    out[i] = sum;
  });
}
