// A copied array of padded records is indexed, and its signed narrow fields are widened.
#include "../prelude.h"
struct Tap { signed char dx, dy; short weight; unsigned char shift; };
struct Pattern { Tap tap[25]; unsigned char taps; };
INLINE int apply(Pattern p, const int *at, int pitch) {
  int sum = 0;
  for (int k = 0; k < p.taps; ++k)
    sum += at[p.tap[k].dy * pitch + p.tap[k].dx] * p.tap[k].weight >> (p.tap[k].shift & 7);
  return sum;
}
extern "C" __global__ void filter_sparse(char flip, Pattern p, const int *in, int *out, int pitch) {
  int i = global_x();
  out[i] = apply(p, in + i, pitch) ^ flip;
}
