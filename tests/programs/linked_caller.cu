// Needs linked_callee.cu, and so -rdc.
extern __device__ float product(const float *pair);

extern "C" __global__ void linked(float *data) {
    data[0] = product(data + 1);
}
