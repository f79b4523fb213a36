// The pointers and strides of these arrays are more origins than a set has bits.
// flags: --restrict
// want: plain<=0
#include "../prelude.h"
constexpr int N = 24;
struct Grid { double *p; long row, plane, field; int lo[3], hi[3], fields;
  __device__ double &operator()(int i, int j, int k, int n) const { return p[(i - lo[0]) + (j - lo[1]) * row + (k - lo[2]) * plane + n * field]; } };
struct Fields { Grid in[N - 1], out; };
extern "C" __global__ void k(Fields f, int n) {
  int i = threadIdx.x, j = blockIdx.x, z = blockIdx.y;
  double s = 0;
#pragma unroll
  for (int a = 0; a < N - 1; a++) s += f.in[a](i, j, z, n);
  f.out(i, j, z, n) = s;
  double t = 0;
#pragma unroll
  for (int a = 0; a < N - 1; a++) t += f.in[a](i, j, z, n) * f.in[a](i + 1, j, z, n);
  f.out(i + 1, j, z, n) = t;
}
