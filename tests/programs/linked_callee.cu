// The device function of linked_caller.cu.
__device__ float product(const float *pair) {
    return pair[0] * pair[1];
}
