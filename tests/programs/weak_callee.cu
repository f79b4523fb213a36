// The copy of s stays on the stack for as long as a linker may replace pick.
struct S { float a[16]; float *out; };
template <class T> __device__ __attribute__((noinline)) float pick(const T &s, int i) { return s.a[i & 15]; }
extern "C" __global__ void k(S s) { s.out[0] = pick(s, threadIdx.x); }
