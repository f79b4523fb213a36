// The pointer goes through a product, so the size_t `offset` looks like a global pointer.
#include "prelude.h"
static NOINLINE int pick(const int *a, const int *b, u64 first, u64 offset) {
    return *(const int *)((u64)a * first + (u64)b * (1 - first) + offset);
}
extern "C" __global__ void k(int *out, u64 offset, int n) {
    __shared__ int even[32], odd[32];
    even[n] = 7, odd[n] = 9;
    *out = pick(even, odd, n & 1, offset) + pick(odd, even, n >> 1 & 1, offset);
}
