// Neither an assertion nor a message on an error path writes a buffer, so the load is non-coherent.
// flags: --restrict
// want: plain<=0
#include "../prelude.h"
#if defined(__NVCC__) || !defined(__clang__)
#include <cassert>
#include <cstdio>
#else
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void __assertfail(const char *, const char *, unsigned, const char *, u64) __attribute__((noreturn));
#define assert(c) ((c) ? (void)0 : __assertfail(#c, "k.cu", __LINE__, "k", 1))
#endif
struct Span { float *p; int n; };
extern "C" __global__ void checked_copy(Span in, Span out) {
  int i = global_x();
  assert(i < in.n);
  if (i >= out.n) { printf("no room for %d\n", i); return; }
  out.p[i] = in.p[i];
}
