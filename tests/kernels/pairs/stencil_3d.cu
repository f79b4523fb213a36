// A seven-point wave step that marches along z and writes two fields.
#include "../prelude.h"

INLINE void stencil_3d(const float *u, const float *speed, float *velocity, float *next, int nx,
                       int ny, int nz) {
  int x = global_x() + 1, y = blockIdx.y + 1, plane = nx * ny;
  if (x + 1 >= nx || y + 1 >= ny) return;
  for (int z = 1; z + 1 < nz; ++z) {
    int c = z * plane + y * nx + x;
    float around = u[c - 1] + u[c + 1] + u[c - nx] + u[c + nx] + u[c - plane] + u[c + plane];
    velocity[c] += speed[c] * (around - 6.f * u[c]);
    next[c] = u[c] + speed[c] * velocity[c];
  }
}

struct Arguments {
  const float *__restrict__ u;
  const float *__restrict__ speed;
  float *__restrict__ velocity;
  float *__restrict__ next;
  int nx;
  int ny;
  int nz;
};

extern "C" __global__ void in_struct(Arguments a) {
  stencil_3d(a.u, a.speed, a.velocity, a.next, a.nx, a.ny, a.nz);
}

extern "C" __global__ void in_parameters(const float *__restrict__ u,
                                         const float *__restrict__ speed,
                                         float *__restrict__ velocity, float *__restrict__ next,
                                         int nx, int ny, int nz) {
  stencil_3d(u, speed, velocity, next, nx, ny, nz);
}
