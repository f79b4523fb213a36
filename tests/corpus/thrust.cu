// Thrust's algorithms over nested iterators, which reach their kernels inside by-value structs.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

struct Polynomial {
  float coefficient[12];
  int degree;
  __host__ __device__ float operator()(float x) const {
    float sum = 0;
    for (int k = degree; k >= 0; --k) sum = sum * x + coefficient[k];
    return sum;
  }
};

struct Advance {
  float step;
  template <class Pair> __host__ __device__ void operator()(Pair particle) const {
    thrust::get<0>(particle) += step * thrust::get<1>(particle);
  }
};

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x & 1; }
};

float simulate(float *position, float *velocity, int *cell, int *order, Polynomial drag, int n) {
  auto on = thrust::device;
  auto particles = thrust::make_zip_iterator(position, velocity);
  auto in_order = thrust::make_permutation_iterator(velocity, order);
  thrust::transform(on, in_order, in_order + n, velocity + n, drag);
  thrust::for_each(on, particles, particles + n, Advance{0.01f});
  thrust::sort_by_key(on, cell, cell + n, order);
  thrust::inclusive_scan_by_key(on, cell, cell + n, position, position + n);
  thrust::copy_if(on, thrust::make_counting_iterator(0), thrust::make_counting_iterator(n), cell,
                  order, IsOdd{});
  return thrust::transform_reduce(on, velocity, velocity + n, drag, 0.f, cuda::std::plus<float>{});
}
