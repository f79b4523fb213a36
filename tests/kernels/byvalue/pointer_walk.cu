// A large table is walked by a pointer that is compared with its end.
#include "../prelude.h"
struct Stops { float stop[500]; int count; };
INLINE int rank_of(Stops s, float x) { const float *p = s.stop, *end = s.stop + s.count; while (p != end && *p < x) ++p; return p - s.stop; }
extern "C" __global__ void rank_all(Stops s, const float *x, int *out) { int i = global_x(); out[i] = rank_of(s, x[i]); }
