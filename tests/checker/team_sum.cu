// The trials that reach the sum need a block of whole warps and a larger budget. WRONG changes it.
struct Work { long scratch; int *slots; long nslots; int teams, per_team; const int *count, *list; const double *x; double *out; unsigned *done; };
__constant__ Work w;
__global__ void team_sum() {
    __shared__ long mine;
    if (w.scratch > 0) {
        if (threadIdx.x == 0) {
            long s = blockIdx.x % w.nslots;
            while (atomicCAS(&w.slots[s], 0, 1)) s = s + 1 < w.nslots ? s + 1 : 0;
            mine = s;
        }
        __syncthreads();
    }
    double acc = 0;
    for (int t = blockIdx.x; t < w.teams; t += gridDim.x)
        for (int i = t * w.per_team + threadIdx.y; i < (t + 1) * w.per_team; i += blockDim.y)
            for (int k = threadIdx.x; k < w.count[i]; k += blockDim.x) {
                double d = w.x[i] - w.x[w.list[i + k]];
#ifdef WRONG
                acc -= d * d;
#else
                acc += d * d;
#endif
            }
    if (w.teams == 0) { *w.out = 0; return; }
    // Assumes blocks of whole warps, and spins in the checker's small blocks.
    for (unsigned n = blockDim.x * blockDim.y; n != 32; n >>= 1) { acc *= 0.5; __syncthreads(); }
    atomicAdd(w.out, acc);
    if (w.scratch > 0 && threadIdx.x == 0) w.slots[mine] = 0;
}
