// A helper that is left as a call returns two results through references, which puts them on the stack.
// flags: -O3
// want: calls<=0 stack<=0 generic<=0
#include "../prelude.h"
struct alignas(16) Two { double a, b; };
NOINLINE void bounds(double &low, double &high, double mid, double spread) { low = mid - spread * mid; high = mid + spread * mid; }
extern "C" __global__ void bracket(const Two *mid, Two *low, Two *high, double spread) {
  int i = global_x();
  Two m = mid[i], l, h;
  bounds(l.a, h.a, m.a, spread);
  bounds(l.b, h.b, m.b, spread);
  low[i] = l;
  high[i] = h;
}
