// `begin` is compared with a choice between a parameter and a pointer from the stack.
#include "prelude.h"
extern "C" __global__ void k(char *begin, char *near, char *far, int *out, int w) {
    char *ends[4];
    for (int j = 0; j < 4; j++) ends[j] = near + j * w;
    char *picked = ends[w >> 2 & 3], *end = w > 100 ? far : picked, old = *begin;
    if (begin + threadIdx.x < end) picked[-1] = 7;
    out[threadIdx.x] = old + *begin + *far;
}
