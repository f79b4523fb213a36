// CUB's sorts: long unrolled functions, warp intrinsics and inline assembly.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

struct ByMagnitude {
  __device__ bool operator()(float a, float b) const { return fabsf(a) < fabsf(b); }
};

void sort_everything(void *scratch, size_t bytes, unsigned *keys, double *values, float *samples,
                     const int *offsets, int n) {
  cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, keys + n, values, values + n, n);
  cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, samples, samples + n, n, 8, offsets,
                                          offsets + 1);
  cub::DeviceMergeSort::SortKeys(scratch, bytes, samples, n, ByMagnitude{});
}
