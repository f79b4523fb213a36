// Kokkos's style: views captured by a lambda, which is the argument of a generic launcher.
#include "../prelude.h"

template <class T> struct View {
  T *data;
  long stride;
  METHOD T &operator()(int i, int j) const { return data[i + j * stride]; }
};

template <class Body> INLINE void parallel_for(int n, const Body &body) {
  int i = global_x();
  if (i < n) body(i);
}

INLINE void integrate_cells(View<const float> basis, View<const float> weight, View<float> load,
                            int cells, int points) {
  parallel_for(cells, [=](int cell) {
    for (int q = 0; q < points; ++q)
      for (int node = 0; node < 2; ++node) load(cell, node) += weight(cell, q) * basis(node, q);
  });
}

// What the closure holds, as the launcher's kernel receives it.
struct Arguments {
  View<const float> basis, weight;
  View<float> load;
  int cells, points;
};

extern "C" __global__ void in_struct(Arguments a) {
  integrate_cells(a.basis, a.weight, a.load, a.cells, a.points);
}

extern "C" __global__ void in_parameters(const float *__restrict__ basis, long basis_stride,
                                         const float *__restrict__ weight, long weight_stride,
                                         float *__restrict__ load, long load_stride, int cells,
                                         int points) {
  integrate_cells({basis, basis_stride}, {weight, weight_stride}, {load, load_stride}, cells, points);
}
