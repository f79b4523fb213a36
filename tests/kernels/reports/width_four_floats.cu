// Four adjacent floats are loaded and stored one at a time, because the alignment of the buffers is unknown.
// flags: -O3
// want: loads<=1 stores<=1
#include "../prelude.h"
extern "C" __global__ void quad(const float *in, float *out, float s) {
    u64 i = 4 * (u64)threadIdx.x;
    float a = in[i], b = in[i + 1], c = in[i + 2], d = in[i + 3];
    out[i] = s * d; out[i + 1] = s * c; out[i + 2] = s * b; out[i + 3] = s * a;
}
