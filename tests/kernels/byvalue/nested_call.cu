// The address of a by-value struct goes through two functions that are not inlined and only read.
#include "../prelude.h"
struct Axis { float edge[17]; };
struct Grid { Axis x, y; };
static NOINLINE int cell_on(const Axis &a, float v) {
  int c = 0;
  while (c < 16 && v >= a.edge[c]) ++c;
  return c;
}
static NOINLINE int cell_of(const Grid &g, float x, float y) {
  return cell_on(g.x, x) + 17 * cell_on(g.y, y);
}
extern "C" __global__ void locate(const float *xy, int *cell, Grid g, int n) {
  int i = global_x();
  if (i < n) cell[i] = cell_of(g, xy[2 * i], xy[2 * i + 1]);
}
