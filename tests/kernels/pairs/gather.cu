// Rows of a table are gathered and scaled; the index and the scale are reread for each column.
#include "../prelude.h"

INLINE void gather(const float *table, const int *index, const float *scale, float *out, int n,
                   int columns) {
  int i = global_x();
  if (i >= n) return;
  for (int c = 0; c < columns; ++c) out[c * n + i] = scale[i] * table[index[i] * columns + c];
}

struct Arguments {
  const float *__restrict__ table;
  const int *__restrict__ index;
  const float *__restrict__ scale;
  float *__restrict__ out;
  int n;
  int columns;
};

extern "C" __global__ void in_struct(Arguments a) {
  gather(a.table, a.index, a.scale, a.out, a.n, a.columns);
}

extern "C" __global__ void in_parameters(const float *__restrict__ table,
                                         const int *__restrict__ index,
                                         const float *__restrict__ scale, float *__restrict__ out,
                                         int n, int columns) {
  gather(table, index, scale, out, n, columns);
}
