// A by-value struct is copied on one side of a branch only, inside a loop.
#include "../prelude.h"
struct Boundary { double value[6][4]; int kind[6]; };
INLINE double ghost(Boundary b, int face, int field, double inside) {
  return b.kind[face] ? inside : 2 * b.value[face][field] - inside;
}
extern "C" __global__ void fill_ghosts(double *cells, const int *on_edge, Boundary b, int fields) {
  int i = global_x();
  for (int f = 0; f < fields; ++f)
    if (on_edge[i]) cells[4 * i + f] = ghost(b, blockIdx.y % 6, f & 3, cells[4 * i + f]);
}
