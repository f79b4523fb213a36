// The pointers that are subtracted are picked by an index, and those that are used are named.
#include "prelude.h"
struct Parts { char *bounds[4]; };
extern "C" __global__ void k(Parts p, int *out, int part) {
    long n = p.bounds[part + 1] - p.bounds[part];
    char old = p.bounds[1][-1];
    if (threadIdx.x < n) p.bounds[0][threadIdx.x] = 7;
    out[threadIdx.x] = old + p.bounds[1][-1];
}
