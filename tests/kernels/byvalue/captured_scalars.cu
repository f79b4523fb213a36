// A closure holds a table beside scalars and a pointer, each from its own parameter.
#include "../prelude.h"
struct Table { float v[40]; };
template <class F> INLINE void run(F f, int i) { F mine = f; mine(i); }
extern "C" __global__ void look_up(Table t, int n, float scale, float *out, const int *index) {
  run([=](int i) { if (i < n) out[i] = scale * t.v[index[i]]; }, global_x());
}
