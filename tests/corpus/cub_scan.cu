// CUB's scan, reduction and histogram: look-back through volatile memory, shuffles and atomics.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

void summarize(void *scratch, size_t bytes, const int *counts, int *starts, const float *samples,
               float *total, unsigned *bins, int n) {
  cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, starts, n);
  cub::DeviceReduce::Sum(scratch, bytes, samples, total, n);
  cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, bins, 65, 0.f, 1.f, n);
}
