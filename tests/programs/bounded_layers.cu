// Under launch bounds in relocatable code, ptxas spends registers freely on early .nc loads.
struct Layers {
    double *cells;
    long pitch;
    __device__ double &at(int layer) const { return cells[threadIdx.x + layer * pitch]; }
};

extern "C" __global__ void __launch_bounds__(256) blend(Layers out, Layers a, Layers b, int count) {
    for (int layer = 0; layer < count; layer++)
        out.at(layer) = a.at(layer) + 3 * b.at(layer);
}
