// The copy is made anew in each trip of a loop.
#include "../prelude.h"
struct alignas(16) Vec { float x, y, z, w; };
struct Lights { Vec light[10]; int count; };
INLINE float shine(Lights l, int k, float t) { Vec v = l.light[k]; return v.x + t * (v.y + t * (v.z + t * v.w)); }
extern "C" __global__ void shade_all(Lights l, float *t, int n) {
  for (int i = global_x(); i < n; i += 1024) { float s = 0; for (int k = 0; k < l.count; ++k) s += shine(l, k, t[i]); t[i] = s; }
}
