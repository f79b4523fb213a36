// A by-value struct passes through two helpers by value, and each of them indexes its copy.
#include "../prelude.h"
struct Levels { long long start[20]; int size[20]; };
INLINE long long end_of(Levels l, int level) { return l.start[level] + l.size[level]; }
INLINE long long gap_after(Levels l, int level) { return l.start[level + 1] - end_of(l, level); }
extern "C" __global__ void level_gaps(long long *out, Levels l) {
  out[global_x()] = gap_after(l, blockIdx.y % 19);
}
