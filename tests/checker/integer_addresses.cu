// `from` and `to` are integers that are used as addresses.
#include "prelude.h"
extern "C" __global__ void k(int *out, u64 from, u64 to) {
    int old = *(int *)from;
    *(int *)to = old + 1;
    *out = *(int *)from;
}
