// A helper takes two structs by value, and its loop alternates between them and indexes the current one.
#include "../prelude.h"
struct Stage { float gain[36]; };
INLINE float run_stages(Stage even, Stage odd, float v, int stages) {
  const Stage *now = &even, *next = &odd;
  for (int s = 0; s < stages; ++s) {
    v = v * now->gain[s % 36] + 1.f;
    const Stage *done = now;
    now = next;
    next = done;
  }
  return v;
}
extern "C" __global__ void cascade(Stage even, Stage odd, float *signal, int stages) {
  int i = global_x();
  signal[i] = run_stages(even, odd, signal[i], stages);
}
