// For each "SM WARP-SLOTS REGISTERS THREADS" that it reads, prints the warps that stay resident, by
// NVIDIA's own calculator. For 0 threads, that is the most of any block size.
#include <cuda_occupancy.h>

#include <algorithm>
#include <cstdio>

int main() {
    int sm, slots, registers, threads;
    while (std::scanf("%d %d %d %d", &sm, &slots, &registers, &threads) == 4) {
        cudaOccDeviceProp device;
        device.computeMajor = sm / 10;
        device.computeMinor = sm % 10;
        device.maxThreadsPerBlock = 1024;
        device.maxThreadsPerMultiprocessor = 32 * slots;
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.warpSize = 32;
        device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 49152;
        device.sharedMemPerMultiprocessor = 65536;
        device.numSms = 1;
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = 1024;
        kernel.numRegs = registers;
        cudaOccDeviceState state;
        int most = 0;
        for (int warps = 1; warps <= 32; warps++) {
            if (threads && warps != (threads + 31) / 32)
                continue;
            cudaOccResult result;
            if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                                        32 * warps, 0) != CUDA_OCC_SUCCESS)
                return 1;
            most = std::max(most, warps * result.activeBlocksPerMultiprocessor);
        }
        std::printf("%d\n", most);
    }
}
