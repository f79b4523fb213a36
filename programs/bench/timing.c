#include "programs/bench/timing.h"

#include "programs/bench/clock.h"

enum { SWEEP_THREADS = 256, SECTOR_BYTES = 32, FILLER_IN_CACHES = 4, DELAY_CYCLES = 200000 };

/* `sweep` reads a byte of each sector. Writing would fill the cache as well, but leave the timed
 * kernel to pay for the write-back. `delay` holds the GPU while the host queues the timed launch
 * and its events, which would otherwise measure the host. */
static const char kernels[] = ".version 6.0\n"
                              ".target sm_50\n"
                              ".address_size 64\n"
                              ".visible .entry sweep(.param .u64 base, .param .u64 size) {\n"
                              "    .reg .pred outside;\n"
                              "    .reg .u32 block, threads, thread, byte;\n"
                              "    .reg .u64 at, first, end;\n"
                              "    mov.u32 block, %ctaid.x;\n"
                              "    mov.u32 threads, %ntid.x;\n"
                              "    mov.u32 thread, %tid.x;\n"
                              "    mad.lo.u32 thread, block, threads, thread;\n"
                              "    mul.wide.u32 at, thread, 32;\n"
                              "    ld.param.u64 end, [size];\n"
                              "    setp.ge.u64 outside, at, end;\n"
                              "    @outside ret;\n"
                              "    ld.param.u64 first, [base];\n"
                              "    add.u64 at, at, first;\n"
                              "    ld.volatile.global.u8 byte, [at];\n"
                              "    ret;\n"
                              "}\n"
                              ".visible .entry delay(.param .u64 cycles) {\n"
                              "    .reg .pred early;\n"
                              "    .reg .u64 begin, passed, wanted;\n"
                              "    ld.param.u64 wanted, [cycles];\n"
                              "    mov.u64 begin, %clock64;\n"
                              "again:\n"
                              "    mov.u64 passed, %clock64;\n"
                              "    sub.u64 passed, passed, begin;\n"
                              "    setp.lt.u64 early, passed, wanted;\n"
                              "    @early bra again;\n"
                              "    ret;\n"
                              "}\n";

bool timer_open(BenchTimer *timer, const BenchDevice *device, bool needs_filler) {
    DEVICE_CALL(device, cuEventCreate, &timer->start, 0);
    DEVICE_CALL(device, cuEventCreate, &timer->end, 0);
    int error = device->cuda.cuEventRecord(timer->start, NULL);
    if (error == CUDA_ERROR_NOT_SUPPORTED)
        return false;
    device_require(device, error, "cuEventRecord");
    void *module = NULL;
    DEVICE_CALL(device, cuModuleLoadData, &module, kernels);
    DEVICE_CALL(device, cuModuleGetFunction, &timer->sweep, module, "sweep");
    DEVICE_CALL(device, cuModuleGetFunction, &timer->delay, module, "delay");
    if (needs_filler) {
        int cache_size = 0;
        DEVICE_CALL(device, cuDeviceGetAttribute, &cache_size, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                    device->cuda.device);
        timer->filler_size = FILLER_IN_CACHES * (size_t)cache_size;
        DEVICE_CALL(device, cuMemAlloc_v2, &timer->filler, timer->filler_size);
    }
    return true;
}

static void sweep(const BenchTimer *timer, const BenchDevice *device, uint64_t base,
                  uint64_t size) {
    unsigned blocks = (unsigned)((size - 1) / (SWEEP_THREADS * SECTOR_BYTES) + 1);
    void *arguments[] = {&base, &size};
    DEVICE_CALL(device, cuLaunchKernel, timer->sweep, blocks, 1, 1, SWEEP_THREADS, 1, 1, 0, NULL,
                arguments, NULL);
}

static void delay(const BenchTimer *timer, const BenchDevice *device) {
    uint64_t cycles = DELAY_CYCLES;
    void *arguments[] = {&cycles};
    DEVICE_CALL(device, cuLaunchKernel, timer->delay, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
}

static void undo_launch(const BenchWorkspace *workspace, BenchSide side) {
    EACH_OF (region, workspace->regions)
        if (region->is_changed)
            workspace_restore(workspace, region, side);
}

/* The launch brings in the code. Undoing it displaces data, so the buffers are read again. */
static void warm_up(const BenchTimer *timer, const BenchWorkspace *workspace, BenchSide side) {
    workspace_launch(workspace, side);
    undo_launch(workspace, side);
    for (uint32_t i = 0; i < workspace->launch->buffers.count; i++)
        sweep(timer, workspace->device, workspace->addresses[i], workspace->buffers[i].size);
}

/* All of it goes to the default stream, and so runs in this order. */
static double sample(const BenchTimer *timer, const BenchWorkspace *workspace, BenchCaches caches,
                     BenchSide side) {
    const BenchDevice *device = workspace->device;
    device_turn_to(device, side);
    undo_launch(workspace, side);
    if (caches == CACHES_WARM)
        warm_up(timer, workspace, side);
    else
        sweep(timer, device, timer->filler, timer->filler_size);
    delay(timer, device);
    DEVICE_CALL(device, cuEventRecord, timer->start, NULL);
    workspace_launch(workspace, side);
    DEVICE_CALL(device, cuEventRecord, timer->end, NULL);
    workspace_wait(workspace);
    float milliseconds = 0;
    DEVICE_CALL(device, cuEventElapsedTime, &milliseconds, timer->start, timer->end);
    return 1000.0 * milliseconds;
}

/* The sides take turns, and another starts each round, so that a drifting clock favours none. */
BenchFigures timer_measure(const BenchTimer *timer, const BenchWorkspace *workspace,
                           BenchCaches caches, unsigned rounds, double deadline) {
    BenchSamples samples = {0};
    for (; samples.rounds < rounds; samples.rounds++) {
        if (samples.rounds >= FEWEST_ROUNDS && clock_seconds() > deadline)
            break;
        for (unsigned turn = 0; turn < BENCH_SIDES; turn++) {
            BenchSide side = (samples.rounds + turn) % BENCH_SIDES;
            samples.times[side][samples.rounds] = sample(timer, workspace, caches, side);
        }
    }
    return bench_figures(&samples);
}
