// One kernel for each thing that ptxopt-report must notice.
struct Row {
    const float *in, *weights;
    float *out;
};

namespace image {
// Under --restrict, neighbouring outputs share their loads.
template <int Width> __global__ void blur(Row row) {
    int i = Width * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int j = 0; j < Width; j++)
        row.out[i + j] = row.weights[0] * row.in[i + j] + row.weights[1] * row.in[i + j + 1] +
                         row.weights[2] * row.in[i + j + 2];
}
template __global__ void blur<4>(Row);
} // namespace image

// No promise helps: it stores where it loads.
extern "C" __global__ void scale_in_place(float *data) {
    data[threadIdx.x] *= 2;
}

extern "C" __global__ void divide(long long *data, long long by, int count) {
    long long value = threadIdx.x + by * by;
#pragma unroll 1
    for (int i = 0; i < count; i++)
        value = value * value + i;
    *data = value / by;
}

// The pointer that it writes through comes from memory.
extern "C" __global__ void scatter(float **rows) {
    rows[blockIdx.x][threadIdx.x] = 1;
}
