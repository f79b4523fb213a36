// One element of an array of structs is copied out, then indexed again.
#include "../prelude.h"
struct Stage { float tap[34]; int taps; };
struct Chain { Stage stage[4]; };
INLINE float filter(Stage s, const float *x) { float r = 0; for (int k = 0; k < s.taps; ++k) r += s.tap[k] * x[k]; return r; }
extern "C" __global__ void filter_stage(Chain c, const float *x, float *out) { int i = global_x(); out[i] = filter(c.stage[blockIdx.y], x + i); }
