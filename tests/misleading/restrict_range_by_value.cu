// Only the callee subtracts the two, as members of one argument.
#include "prelude.h"
struct Range { char *begin, *end; };
static NOINLINE bool is_short(Range r) { return (r.end - r.begin - 1) / 3 < 5; }
extern "C" __global__ void k(Range r, int *out) {
    char old = r.end[-1];
    if (is_short(r)) r.begin[threadIdx.x] = 7;
    out[threadIdx.x] = old + r.end[-1];
}
