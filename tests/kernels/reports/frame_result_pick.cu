// A helper computes four records and the caller keeps one chosen at run time, so all four go through the stack.
// want: stack<=0 local<=0
#include "../prelude.h"
struct Span { u64 low, mirror, width, tag; };
struct Four { Span of[4]; };
INLINE Four split(const unsigned *marks, Span s) {
  Four f;
  u64 m = s.mirror;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    u64 a = marks[s.low * 4 + k], b = marks[(s.low + s.width) * 4 + k];
    f.of[k] = {a + k, m, b - a, s.tag + 1};
    m += b - a;
  }
  return f;
}
extern "C" __global__ void narrow(const unsigned *marks, const unsigned char *text, Span *spans, int len) {
  int i = global_x();
  Span s = spans[i];
#pragma unroll 1
  for (int p = 0; p < len; ++p) {
    Four f = split(marks, s);
    int c = text[i * len + p] & 3;
    if (f.of[c].width < 2) break;
    s = f.of[c];
  }
  spans[i] = s;
}
