// A row is normalized with statistics that are reread for each element.
#include "../prelude.h"

INLINE void layer_norm(const float *in, const float *mean, const float *inverse_deviation,
                       const float *gain, float *out, int width) {
  int row = blockIdx.x;
  for (int c = threadIdx.x; c < width; c += blockDim.x)
    out[row * width + c] = (in[row * width + c] - mean[row]) * inverse_deviation[row] * gain[c];
}

struct Arguments {
  const float *__restrict__ in;
  const float *__restrict__ mean;
  const float *__restrict__ inverse_deviation;
  const float *__restrict__ gain;
  float *__restrict__ out;
  int width;
};

extern "C" __global__ void in_struct(Arguments a) {
  layer_norm(a.in, a.mean, a.inverse_deviation, a.gain, a.out, a.width);
}

extern "C" __global__ void in_parameters(const float *__restrict__ in,
                                         const float *__restrict__ mean,
                                         const float *__restrict__ inverse_deviation,
                                         const float *__restrict__ gain, float *__restrict__ out,
                                         int width) {
  layer_norm(in, mean, inverse_deviation, gain, out, width);
}
