// A sparse matrix in CSR form times a vector; the row end and the total are left in memory.
#include "../prelude.h"

INLINE void spmv_csr(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows) {
  int row = global_x();
  if (row >= rows) return;
  y[row] = 0.f;
  for (int at = row_start[row]; at < row_start[row + 1]; ++at) y[row] += value[at] * x[column[at]];
}

struct Arguments {
  const int *__restrict__ row_start;
  const int *__restrict__ column;
  const float *__restrict__ value;
  const float *__restrict__ x;
  float *__restrict__ y;
  int rows;
};

extern "C" __global__ void in_struct(Arguments a) {
  spmv_csr(a.row_start, a.column, a.value, a.x, a.y, a.rows);
}

extern "C" __global__ void in_parameters(const int *__restrict__ row_start,
                                         const int *__restrict__ column,
                                         const float *__restrict__ value,
                                         const float *__restrict__ x, float *__restrict__ y,
                                         int rows) {
  spmv_csr(row_start, column, value, x, y, rows);
}
