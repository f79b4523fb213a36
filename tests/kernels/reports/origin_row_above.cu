// With 64-bit coordinates and pitches, all four loads through the same pointer keep its origin.
// flags: --restrict
// want: plain<=0
#include "../prelude.h"
struct Plane { u64 pitch; double *px; __device__ double &at(u64 x, u64 y) const { return px[x + y * pitch]; } };
extern "C" __global__ void pair_rows(Plane src, Plane dst, u64 x0, u64 y0, u64 width) {
    int t = threadIdx.x + blockIdx.x * blockDim.x;
    int x = x0 + t % width, y = y0 + t / width;
    dst.at(x, y) = src.at(x, y) + src.at(x, y - 1) + src.at(x - 1, y) + src.at(x - 1, y - 1);
}
