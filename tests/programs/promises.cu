// The macro of docs/integration.md, with a kernel for each promise and a twin without it.
#include "prelude.h"

#define PTXOPT(promise) asm volatile("// ptxopt: " promise)

struct Pair {
  const float *in;
  float *out;
};

extern "C" __global__ void promised(Pair p) {
  PTXOPT("restrict");
  p.out[0] = p.in[0];
}

extern "C" __global__ void silent(Pair p) { p.out[0] = p.in[0]; }

extern "C" __global__ void skipped(Pair p) {
  PTXOPT("skip");
  p.out[0] = p.in[0];
}

extern "C" __global__ void unwrapped(float *data, unsigned i) {
  PTXOPT("no-index-wrap");
  data[0] = data[i + 1] + data[i + 2] + data[i + 3];
}

extern "C" __global__ void wrapping(float *data, unsigned i) {
  data[0] = data[i + 1] + data[i + 2] + data[i + 3];
}
