// The textbook matrix product, with the sum left in the result.
#include "../prelude.h"

INLINE void matrix_product(const double *left, const double *right, double *result, int n) {
  int row = blockIdx.y, column = global_x();
  if (row >= n || column >= n) return;
  for (int k = 0; k < n; ++k) result[row * n + column] += left[row * n + k] * right[k * n + column];
}

struct Arguments {
  const double *__restrict__ left;
  const double *__restrict__ right;
  double *__restrict__ result;
  int n;
};

extern "C" __global__ void in_struct(Arguments a) {
  matrix_product(a.left, a.right, a.result, a.n);
}

extern "C" __global__ void in_parameters(const double *__restrict__ left,
                                         const double *__restrict__ right,
                                         double *__restrict__ result, int n) {
  matrix_product(left, right, result, n);
}
