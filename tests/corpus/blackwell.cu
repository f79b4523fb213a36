// Blackwell's tensor memory, launch control and 256-bit accesses.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void tensor_memory_product(const uint64_t *descriptors, uint32_t shape, uint32_t *out,
                                      int steps) {
  __shared__ uint32_t columns;
  __shared__ uint64_t finished;
  if (threadIdx.x < 32) ptx::tcgen05_alloc(ptx::cta_group_1, &columns, 32);
  if (threadIdx.x == 0) ptx::mbarrier_init(&finished, 1);
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
  uint32_t values[4] = {out[threadIdx.x], 0, 0, 0};
  ptx::tcgen05_st_32x32b(columns, values);
  ptx::tcgen05_wait_st();
  if (threadIdx.x == 0) {
    ptx::tcgen05_cp_128x256b(ptx::cta_group_1, columns + 8, descriptors[0]);
    for (int k = 0; k < steps; ++k)
      ptx::tcgen05_mma(ptx::kind_f16, ptx::cta_group_1, columns, descriptors[2 * k],
                       descriptors[2 * k + 1], shape, k != 0);
    ptx::tcgen05_commit(ptx::cta_group_1, &finished);
  }
  while (!ptx::mbarrier_try_wait_parity(&finished, 0)) {}
  ptx::tcgen05_ld_32x32b(values, columns);
  ptx::tcgen05_wait_ld();
  for (int k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = values[k];
  __syncthreads();
  if (threadIdx.x < 32) {
    ptx::tcgen05_dealloc(ptx::cta_group_1, columns, 32);
    ptx::tcgen05_relinquish_alloc_permit(ptx::cta_group_1);
  }
}

__global__ void steal_one_block(const uint64_t *in, uint64_t *out) {
  __shared__ uint4 response;
  __shared__ uint64_t answered;
  ptx::mbarrier_init(&answered, 1);
  ptx::clusterlaunchcontrol_try_cancel(&response, &answered);
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &answered,
                                 sizeof response);
  while (!ptx::mbarrier_try_wait_parity(&answered, 0)) {}
  if (!ptx::clusterlaunchcontrol_query_cancel_is_canceled(response)) return;
  int block = ptx::clusterlaunchcontrol_query_cancel_get_first_ctaid_x<int>(response);
  asm volatile("{\n\t.reg .b64 a, b, c, d;\n\tld.global.v4.b64 {a, b, c, d}, [%0];\n\t"
               "st.global.v4.b64 [%1], {d, c, b, a};\n}" ::"l"(in + 4 * block), "l"(out + 4 * block)
               : "memory");
}
