// A five-point stencil; each thread makes a strip of four rows, which share their inputs.
#include "../prelude.h"

INLINE void stencil_2d(const float *in, float *out, int nx, int ny) {
  int x = global_x() + 1, top = 4 * blockIdx.y + 1;
  if (x + 1 >= nx || top + 4 >= ny) return;
  for (int y = top; y < top + 4; ++y) {
    int c = y * nx + x;
    out[c] = in[c - 1] + in[c + 1] + in[c - nx] + in[c + nx] - 4.f * in[c];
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
