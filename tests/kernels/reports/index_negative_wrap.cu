// Python's negative indices cost a sign test and an add for each subscript, though a thread's number is never negative.
// want: size<=30
#include "../prelude.h"
struct Vector { float *data; long long length; };
INLINE float &at(Vector v, long long i) { return v.data[i < 0 ? i + v.length : i]; }
INLINE long long wide(int v) { asm("" : "+r"(v)); return v; }
extern "C" __global__ void add(Vector a, Vector b, Vector c) {
  long long i = wide(threadIdx.x) + wide(blockIdx.x) * wide(blockDim.x);
  if (i < c.length) at(c, i) = at(a, i) + at(b, i);
}
