// One frame holds a copy of a parameter and a copy of constant data, each indexed at run time.
#include "../prelude.h"
struct Table { float entry[48]; };
__constant__ Table calibration[2];
INLINE float corrected(Table gain, Table offset, int channel, float v) {
  return gain.entry[channel] * v + offset.entry[47 - channel];
}
extern "C" __global__ void calibrate(Table gain, float *samples) {
  int i = global_x();
  samples[i] = corrected(gain, calibration[1], blockIdx.y % 48, samples[i]);
}
