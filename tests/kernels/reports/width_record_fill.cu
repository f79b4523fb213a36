// Clearing and copying aligned records in global memory is lowered to loops that move one byte a trip.
// flags: -O3
// want: narrow<=0
#include "../prelude.h"
struct alignas(16) Page { unsigned word[64]; };
extern "C" __global__ void retire(Page *__restrict__ live, Page *__restrict__ saved) {
  int i = global_x();
  saved[i] = live[i];
  __builtin_memset(&live[i], 0, sizeof(Page));
}
