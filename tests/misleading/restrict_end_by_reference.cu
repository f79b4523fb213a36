// The callee loads the low half of `end` from its caller's frame, and subtracts in 32 bits.
#include "prelude.h"
static NOINLINE bool is_before(char *p, char *const &end) { return (int)(u64)end - (int)(u64)p > 0; }
extern "C" __global__ void k(char *begin, char *end, int *out) {
    char *copy = end, old = end[-1];
    if (is_before(begin + threadIdx.x, copy)) begin[threadIdx.x] = 7;
    out[threadIdx.x] = old + end[-1];
}
