// A 64-bit size that is in both addresses is no pointer that both go through.
// flags: --restrict
// want: plain<=0
#include "../prelude.h"
struct V { float *p; long long n; };
extern "C" __global__ void k(V in, V out, long long w, long long step) {
    long long t = threadIdx.x - step;
    long long q = t / w, r = t - q * w;
    if (r < 0) r += w;                       // Python's modulo
    out.p[r] = in.p[q * w + r + 1];
}
