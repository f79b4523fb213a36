// A 4-aligned parameter is copied into a 16-aligned buffer, and read four words at a time.
#include "../prelude.h"
struct Keys { unsigned word[44]; };
struct alignas(16) Block { unsigned a, b, c, d; };
extern "C" __global__ void add_round_key(Block *state, int n, Keys keys) {
  Block schedule[11];
  __builtin_memcpy(schedule, &keys, sizeof keys);
  int i = global_x();
  if (i >= n) return;
  Block key = schedule[blockIdx.y % 11], s = state[i];
  state[i] = {s.a ^ key.a, s.b ^ key.b, s.c ^ key.c, s.d ^ key.d};
}
