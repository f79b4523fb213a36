// A large closure is launched through a __constant__ buffer, as Kokkos does, and no promise reaches its pointers.
// flags: --assume=same-or-disjoint
// want: plain<=0
#include "../prelude.h"
struct Smooth { const float *in; float *out; int n;
    __device__ void operator()(int i) const { for (int k = 0; k < 4; k++) out[4 * i + k] = in[4 * i + k] + in[4 * i + k + 1]; } };
__constant__ unsigned long long launch_slot[512];
extern "C" __global__ void from_constant() { (*reinterpret_cast<const Smooth *>(launch_slot))(threadIdx.x); }
