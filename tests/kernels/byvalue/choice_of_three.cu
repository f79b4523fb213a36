// A function that is not inlined picks one of three by-value structs, and reads fixed fields.
#include "../prelude.h"
struct Hit { float distance, normal[3]; int material; float uv[2]; };
extern "C" NOINLINE float shade_nearest(Hit a, Hit b, Hit c) {
  const Hit &first = a.distance < b.distance ? a : b;
  const Hit &h = first.distance < c.distance ? first : c;
  return h.normal[2] * h.material + h.uv[0] * h.uv[1];
}
extern "C" __global__ void shade_hits(const Hit *hits, float *out, int n) {
  int i = global_x();
  if (i < n) out[i] = shade_nearest(hits[3 * i], hits[3 * i + 1], hits[3 * i + 2]);
}
