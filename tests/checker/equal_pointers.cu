// Called in place, the source reads only through `a`, and the PTX may through `b`.
#include "prelude.h"
extern "C" __global__ void k(int *out, int *a, const int *b, int i) {
    a[i] = 5;
    *out = a == b ? a[3] : b[3];
}
