// Divisions and a root, whose slow paths ptxas puts out of line, and a callee that it links in.
__device__ __noinline__ double ratio_and_root(double a, double b) {
    return a / b + sqrt(a);
}

extern "C" __global__ void divide(double *wide, float *narrow, long *whole) {
    int i = threadIdx.x;
    wide[i] = ratio_and_root(wide[i], wide[i + 1]) / wide[i + 2];
    narrow[i] /= narrow[i + 1];
    __syncwarp();
    whole[i] /= whole[i + 3];
}

struct Table {
    float weights[32];
};

extern "C" __global__ void look_up(Table table, const int *keys, float *out) {
    const float *weights = table.weights;
    out[threadIdx.x] = weights[keys[threadIdx.x]] / out[0];
    out[threadIdx.x + 32] = keys[threadIdx.x];
}
