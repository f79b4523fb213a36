// Generic pointers walk through shared memory. Converted at each access, they would lengthen the SASS.
// want: generic<=0 growth<=0.85
#include "../prelude.h"
extern "C" __global__ void walk(double *out, const int *len, int rows, int pitch) {
    extern __shared__ char pool[];
    double *a = (double *)(((u64)pool + 15) & ~(u64)15) + (u64)threadIdx.y * pitch;
    double *b = a + (u64)blockDim.y * pitch, acc = 0;
#pragma unroll 1
    for (int r = 0; r < 2 * rows; r++) a[r * pitch + threadIdx.x] = r % 3;
    for (int r = 0; r < rows; r++) {
        double *p = a + len[r] + threadIdx.x, *q = b + len[r + 1] + threadIdx.x;
        for (int k = 0; k < r; k++, p += pitch, q += pitch) { double u = *p, v = *q; acc += u * v; *p = u + v; *q = u - v; }
    }
    out[threadIdx.x] = acc;
}
