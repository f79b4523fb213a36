// clang turns begin[end - begin - 1] into end[-1], and no subtraction is left.
#include "prelude.h"
extern "C" __global__ void k(int *out, char *begin, char *end, int i) {
    long n = end - begin;
    char old = begin[n - 1];
    begin[i] ^= 32;
    *out = begin[n - 1] - old;
}
