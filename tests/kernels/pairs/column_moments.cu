// The mean and the variance of each column, both summed in memory and then scaled.
#include "../prelude.h"

INLINE void column_moments(const float *data, float *mean, float *variance, int rows, int columns) {
  int c = global_x();
  if (c >= columns) return;
  mean[c] = variance[c] = 0.f;
  for (int r = 0; r < rows; ++r) {
    mean[c] += data[r * columns + c];
    variance[c] += data[r * columns + c] * data[r * columns + c];
  }
  mean[c] /= rows;
  variance[c] = variance[c] / rows - mean[c] * mean[c];
}

struct Arguments {
  const float *__restrict__ data;
  float *__restrict__ mean;
  float *__restrict__ variance;
  int rows;
  int columns;
};

extern "C" __global__ void in_struct(Arguments a) {
  column_moments(a.data, a.mean, a.variance, a.rows, a.columns);
}

extern "C" __global__ void in_parameters(const float *__restrict__ data, float *__restrict__ mean,
                                         float *__restrict__ variance, int rows, int columns) {
  column_moments(data, mean, variance, rows, columns);
}
