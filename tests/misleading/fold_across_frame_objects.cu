// vals[at + 1] is a constant away from keys[at], but in another object of the frame.
#include "prelude.h"
static NOINLINE const float *lower_bound(const float *p, const float *e, float x) {
    while (p != e && *p < x) p++;
    return p;
}
extern "C" __global__ void k(float *out, const float *in, float x) {
    int i, at;
    float keys[8], vals[9];
    for (i = 0; i < 8; i++) keys[i] = in[i];
    for (i = 0; i < 9; i++) vals[i] = in[8 + i];
    at = lower_bound(keys, keys + 7, x) - keys;
    *out = keys[at] + vals[at + 1];
}
