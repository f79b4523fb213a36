// Hopper's asynchronous instructions: TMA, mbarrier, clusters, wgmma; and mma before them.
#include <cuda/ptx>
#include <cuda_fp16.h>
#include <mma.h>

namespace ptx = cuda::ptx;

struct alignas(64) TensorMap { unsigned long long opaque[16]; };

__global__ void copy_tile(const __grid_constant__ TensorMap from, const __grid_constant__ TensorMap to) {
  __shared__ alignas(128) float tile[32 * 32];
  __shared__ uint64_t arrived;
  const int32_t corner[2] = {int32_t(blockIdx.x * 32), int32_t(blockIdx.y * 32)};
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&arrived, 1);
    ptx::fence_proxy_async(ptx::space_shared);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived,
                                   sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &from, corner, &arrived);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {}
  tile[threadIdx.x] *= 2.f;
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &to, corner, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
  }
}

__global__ void __cluster_dims__(2, 1, 1) sum_across_cluster(const int *in, int *out) {
  __shared__ alignas(16) int partial[256];
  unsigned mine = unsigned(__cvta_generic_to_shared(&partial[threadIdx.x])), theirs;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;\n\tcp.async.wait_all;" ::"r"(mine),
               "l"(in + blockIdx.x * 256 + threadIdx.x) : "memory");
  ptx::barrier_cluster_arrive();
  ptx::barrier_cluster_wait();
  int other;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(theirs) : "r"(mine), "r"(~blockIdx.x & 1));
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(other) : "r"(theirs));
  partial[threadIdx.x] += __reduce_add_sync(~0u, other);
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0)
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out, partial,
                              sizeof partial);
}

__global__ void warpgroup_product(const uint64_t *descriptors, float4 *out, int steps) {
  float4 sum = {};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  for (int k = 0; k < steps; ++k)
    asm volatile("{\n\t.reg .pred keep;\n\tsetp.ne.b32 keep, %6, 0;\n\t"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, "
                 "keep, 1, 1, 0, 0;\n}"
                 : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
                 : "l"(descriptors[2 * k]), "l"(descriptors[2 * k + 1]), "r"(k));
  asm volatile("wgmma.commit_group.sync.aligned;\n\twgmma.wait_group.sync.aligned 0;" ::: "memory");
  out[threadIdx.x] = sum;
}

__global__ void warp_product(const half *a, const half *b, float *c, int stride) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(left, a, stride);
  load_matrix_sync(right, b, stride);
  load_matrix_sync(sum, c, stride, mem_row_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, stride, mem_row_major);
}
