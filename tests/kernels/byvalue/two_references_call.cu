// Two by-value structs go by reference to a function that reads fixed members.
#include "../prelude.h"
struct Box { float lo[3], hi[3]; };
static NOINLINE float overlap(const Box &a, const Box &b, float x) { float s = x; for (int d = 0; d < 3; ++d) s += (a.hi[d] - b.lo[d]) * (b.hi[d] - a.lo[d]); return s; }
extern "C" __global__ void overlaps(Box a, Box b, float *x) { int i = global_x(); x[i] = overlap(a, b, x[i]) - overlap(b, a, 1.f); }
