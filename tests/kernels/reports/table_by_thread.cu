// Tables in the constant bank are read at indices that differ within a warp, and each distinct address takes a turn.
// flags: -O3
// want: banked<=0 stack<=0
#include "../prelude.h"
struct Box { unsigned word[64]; };
__constant__ unsigned spread[256];
extern "C" __global__ void scramble(Box b, unsigned *keys, int rounds) {
  unsigned h = keys[global_x()];
#pragma unroll 1
  for (int r = 0; r < rounds; ++r) h = (h >> 6) ^ b.word[h & 63] ^ spread[h >> 24];
  keys[global_x()] = h;
}
