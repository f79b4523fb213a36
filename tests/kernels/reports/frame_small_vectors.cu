// Three 12-byte vectors are indexed by an axis inside a loop, and stay on the stack.
// want: stack<=0 local<=0
#include "../prelude.h"
struct V3 { int c[3]; };
extern "C" __global__ void k(const int *axes, const int *in, int *out, int n) {
    for (u64 t = threadIdx.x; t < n; t += blockDim.x) {
        int axis = axes[t], next = axis == 2 ? 0 : axis + 1;
        V3 a = {{in[3 * t], in[3 * t + 1], in[3 * t + 2]}}, b = {{0, 0, 0}}, c = {{n, 2 * n, n * n}};
        b.c[axis] = a.c[next];
        out[t] = b.c[0] * c.c[axis] + b.c[1] * c.c[next] + b.c[2];
    }
}
