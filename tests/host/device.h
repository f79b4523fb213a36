// What the test kernels need to compile as host C++. It takes the place of their prelude.h.
#ifndef PRELUDE_H
#define PRELUDE_H

#include <cassert>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

struct Triple {
    unsigned x, y, z;
};
extern Triple threadIdx, blockIdx, blockDim, gridDim;
void wait_for_block();

// Every CUDA thread is a fiber of one host thread, so `thread_local` is static, even if `extern`.
#define __shared__ thread_local
#define __global__
#define __device__
#define __constant__
#define __syncthreads wait_for_block
#define FENCE()
#define ATOMIC_ADD(p, v) __atomic_fetch_add((p), (v), __ATOMIC_RELAXED)
#define INLINE static inline
#define NOINLINE
#define METHOD inline
typedef unsigned long long u64;

inline int global_x() {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

using Arguments = std::vector<std::vector<unsigned char>>;
extern std::map<std::string, std::function<void(const Arguments &)>> kernels;
extern std::map<std::string, void *> variables;

template <class... Types, size_t... Indices>
void call(void (*kernel)(Types...), const Arguments &arguments, std::index_sequence<Indices...>) {
    std::tuple<Types...> values;
    (std::memcpy(&std::get<Indices>(values), arguments.at(Indices).data(), sizeof(Types)), ...);
    std::apply(kernel, values);
}

template <class... Types> auto launcher(void (*kernel)(Types...)) {
    return [kernel](const Arguments &arguments) {
        call(kernel, arguments, std::index_sequence_for<Types...>{});
    };
}

// Defined by the file that the test generates, which includes the kernels.
void register_kernels();

#endif
