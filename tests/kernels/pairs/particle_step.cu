// A leapfrog step that writes each field, then reads it again for the next.
#include "../prelude.h"

INLINE void particle_step(const float *force, const float *mass, float *velocity, float *position,
                          float *energy, int n, float dt) {
  int i = global_x();
  if (i >= n) return;
  energy[i] = 0.f;
  for (int d = 0; d < 3; ++d) {
    velocity[3 * i + d] += dt * force[3 * i + d] / mass[i];
    position[3 * i + d] += dt * velocity[3 * i + d];
    energy[i] += 0.5f * mass[i] * velocity[3 * i + d] * velocity[3 * i + d];
  }
}

struct Arguments {
  const float *__restrict__ force;
  const float *__restrict__ mass;
  float *__restrict__ velocity;
  float *__restrict__ position;
  float *__restrict__ energy;
  int n;
  float dt;
};

extern "C" __global__ void in_struct(Arguments a) {
  particle_step(a.force, a.mass, a.velocity, a.position, a.energy, a.n, a.dt);
}

extern "C" __global__ void in_parameters(const float *__restrict__ force,
                                         const float *__restrict__ mass,
                                         float *__restrict__ velocity, float *__restrict__ position,
                                         float *__restrict__ energy, int n, float dt) {
  particle_step(force, mass, velocity, position, energy, n, dt);
}
