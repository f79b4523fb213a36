// A struct of bytes with an odd size is read as unaligned words.
#include "../prelude.h"
struct Text { unsigned char byte[131]; };
INLINE unsigned word_at(Text t, int k) { unsigned w; __builtin_memcpy(&w, t.byte + k, 4); return w; }
extern "C" __global__ void words(char pad, Text t, unsigned *out) { out[global_x()] = word_at(t, blockIdx.y) + pad; }
