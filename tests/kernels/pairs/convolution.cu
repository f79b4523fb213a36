// A 2D convolution with a run-time filter size, summed in the output pixel.
#include "../prelude.h"

INLINE void convolution(const float *image, const float *filter, float *out, int width, int size) {
  int x = global_x(), y = blockIdx.y;
  if (x + size > width) return;
  out[y * width + x] = 0.f;
  for (int r = 0; r < size; ++r)
    for (int c = 0; c < size; ++c)
      out[y * width + x] += filter[r * size + c] * image[(y + r) * width + x + c];
}

struct Arguments {
  const float *__restrict__ image;
  const float *__restrict__ filter;
  float *__restrict__ out;
  int width;
  int size;
};

extern "C" __global__ void in_struct(Arguments a) {
  convolution(a.image, a.filter, a.out, a.width, a.size);
}

extern "C" __global__ void in_parameters(const float *__restrict__ image,
                                         const float *__restrict__ filter, float *__restrict__ out,
                                         int width, int size) {
  convolution(image, filter, out, width, size);
}
