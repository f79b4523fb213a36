// One helper takes two by-value structs in turn, so their copies may share a slot.
#include "../prelude.h"
struct Poly { float c[48]; int degree; };
INLINE float horner(Poly p, float x) { float r = 0; for (int k = p.degree; k >= 0; --k) r = r * x + p.c[k]; return r; }
extern "C" __global__ void rational(Poly top, Poly bottom, float *x) {
  int i = global_x();
  x[i] = horner(top, x[i]) / horner(bottom, x[i]);
}
