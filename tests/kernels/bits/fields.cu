// Packed records are taken apart by inline shifts and masks, which no compiler can turn into bfe.
#include "../prelude.h"
#define STEP(op, to, from, by) asm(op " %0, %1, " #by ";" : "=r"(to) : "r"(from))
#define WIDE(op, to, from, by) asm(op " %0, %1, " #by ";" : "=l"(to) : "l"(from))
extern "C" __global__ void unpack_records(const unsigned *narrow, const u64 *wide, u64 *out) {
  int i = global_x();
  unsigned word = narrow[i], t, green, delta, tag;
  STEP("shr.u32", t, word, 5);
  STEP("and.b32", green, t, 63);
  STEP("shl.b32", t, word, 9);
  STEP("shr.s32", delta, t, 21);
  STEP("and.b32", t, word, 0x00ff0000);
  STEP("shr.u32", tag, t, 16);
  u64 entry = wide[i], w, page, skew;
  WIDE("shr.u64", w, entry, 12);
  WIDE("and.b64", page, w, 0xffffffffff);
  WIDE("shl.b64", w, entry, 4);
  WIDE("shr.s64", skew, w, 44);
  out[i] = page * green + skew * delta + tag;
}
