// Twelve adjacent bytes are read with twelve loads, because the buffer's alignment is unknown.
// flags: -O3
// want: loads<=3
#include "../prelude.h"
struct alignas(16) Eight { unsigned short v[8]; };
extern "C" __global__ void widen12(const unsigned char *__restrict__ raw, Eight *__restrict__ out) {
  int i = global_x();
  const unsigned char *b = raw + (u64)i * 12;
  Eight e;
  for (int k = 0; k < 4; ++k) {
    e.v[2 * k] = b[3 * k] | (b[3 * k + 1] & 15) << 8;
    e.v[2 * k + 1] = b[3 * k + 1] >> 4 | b[3 * k + 2] << 4;
  }
  out[i] = e;
}
