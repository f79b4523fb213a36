// `end` is only compared here, but nvcc reads through it what was just written through `begin`.
#include "prelude.h"
extern "C" __global__ void k(int *out, int *begin, int *end) {
    int *p = begin, sum = 0;
    while (p != end) { *p = *p * 3 + 1; p++; }
    while (p != begin) sum = sum * 5 + *--p;
    *out = sum;
}
