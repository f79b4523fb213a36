// A method that is not inlined is called on a by-value struct, and on one in global memory.
#include "../prelude.h"
struct Spline {
  float knot[12];
  NOINLINE float at(int piece, float t) const { return knot[piece] + t * knot[piece + 1]; }
};
extern "C" __global__ void blend(Spline base, const Spline *custom, float *values) {
  int i = global_x(), piece = blockIdx.y % 11;
  values[i] = base.at(piece, values[i]) - custom[i].at(piece, 0.5f);
}
