// A five-point stencil; each thread makes a strip of four rows, which share their inputs.
#include "../prelude.h"

INLINE void stencil_2d(const float *in, float *out, int nx, int ny) {
  int x = global_x() + 1, top = 4 * blockIdx.y + 1;
  if (x + 1 >= nx || top + 4 >= ny) return;
  int above = (top - 1) * nx + x, c = above + nx;
  for (int row = 0; row < 4; ++row, above = c, c += nx) {
    out[c] = in[c - 1] + in[c + 1] + in[above] + in[c + nx] - 4.f * in[c];
  }
}

struct Arguments {
  const float *__restrict__ in;
  float *__restrict__ out;
  int nx;
  int ny;
};

extern "C" __global__ void in_struct(Arguments a) {
  stencil_2d(a.in, a.out, a.nx, a.ny);
}

extern "C" __global__ void in_parameters(const float *__restrict__ in, float *__restrict__ out,
                                         int nx, int ny) {
  stencil_2d(in, out, nx, ny);
}
