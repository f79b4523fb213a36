// A function takes two structs by value and indexes the chosen one with two bits.
#include "../prelude.h"
struct Quad { float v[4]; float s; };
extern "C" NOINLINE float pick(Quad a, Quad b, int k) { const Quad &q = k & 4 ? a : b; return q.v[k & 3] * q.s; }
extern "C" __global__ void picks(const Quad *q, float *out) { int i = global_x(); out[i] = pick(q[i], q[i + 1], i); }
