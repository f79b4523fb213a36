// An array of padded records is indexed in two dimensions.
#include "../prelude.h"
struct Cell { char kind; short id; double weight; bool on; };
struct Grid { Cell cell[3][4]; char tail; };
INLINE double weigh(Grid g, int r, int c) { Cell x = g.cell[r][c]; return x.on ? x.weight * x.id + x.kind : g.tail; }
extern "C" __global__ void weigh_cells(Grid g, double *out) { out[global_x()] = weigh(g, blockIdx.y, blockIdx.z); }
