// Filters a signal and sums each block's results with CUB. The kernel takes a private copy of its
// by-value functor, which nvcc and clang both put on the stack.
#include <cub/block/block_reduce.cuh>

#define PTXOPT(promise) asm volatile("// ptxopt: " promise)

constexpr int threads = 128;

struct Filter {
    const float *signal;
    float taps[64];
    int tap_count;

    __device__ float operator()(int i) const {
        float sum = 0;
        for (int k = 0; k < tap_count; ++k)
            sum += taps[k] * signal[i + k];
        return sum;
    }
};

template <class Functor> struct PerThread {
    Functor functor;
    __device__ explicit PerThread(const Functor &shared) : functor(shared) {}
};

__global__ void filtered_sums(Filter filter, float *sums) {
    PTXOPT("restrict");
    using Reduce = cub::BlockReduce<float, threads>;
    __shared__ Reduce::TempStorage storage;
    PerThread<Filter> mine(filter);
    float sum = Reduce(storage).Sum(mine.functor(blockIdx.x * threads + threadIdx.x));
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

void launch_filtered_sums(const Filter &filter, float *sums, int blocks) {
    filtered_sums<<<blocks, threads>>>(filter, sums);
}
