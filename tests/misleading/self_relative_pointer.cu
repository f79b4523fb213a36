// An offset pointer in shared memory points to global memory.
#include "prelude.h"
struct OffsetPtr {
    u64 distance;
    METHOD void set(int *p) { distance = (u64)p - (u64)this; }
    METHOD int *get() { return (int *)((u64)this + distance); }
};
extern "C" __global__ void k(int *out, u64 unused, int n) {
    __shared__ OffsetPtr p;
    if (threadIdx.x == 0) p.set(out);
    __syncthreads();
    p.get()[threadIdx.x] = n;
}
