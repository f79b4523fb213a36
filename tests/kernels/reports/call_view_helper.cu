// A small helper is left as a call, so the view and the index go through the stack and the element load is generic.
// flags: -O3
// want: calls<=0 stack<=0 generic<=0
#include "../prelude.h"
struct Sheet { float *cells; long long rows, cols, total; };
struct Spot { long long row, col; };
NOINLINE float bump(const Sheet &s, const Spot &at) { float v = s.cells[at.row + at.col * s.rows]; return v * v + 2; }
extern "C" __global__ void bump_all(Sheet to, Sheet from) {
  Spot at = {threadIdx.x, blockIdx.x};
  if (at.row < to.rows) to.cells[at.row + at.col * to.rows] = bump(from, at);
}
