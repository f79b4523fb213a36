/* A launch on the device: its buffers, the modules' variables, and the means to start it afresh. */
#ifndef PROGRAMS_BENCH_WORKSPACE_H
#define PROGRAMS_BENCH_WORKSPACE_H

#include "programs/bench/device.h"

/* A buffer or a variable. All sides share a buffer, so that stored pointers compare equal. */
typedef struct BenchRegion {
    const char *name;
    const LaunchContents *contents; /* NULL for a variable that the launch does not give */
    size_t size;
    uint64_t address[BENCH_SIDES]; /* 0 where the module has no such variable */
    const uint8_t *initial[BENCH_SIDES];
    uint64_t spare;            /* a copy of the initial bytes on the device, or 0 */
    uint8_t *expected, *found; /* room for what the original leaves, and for what another does */
    bool is_changed;           /* by the launch */
} BenchRegion;

/* Starts with only its device set. */
typedef struct BenchWorkspace {
    BenchDevice *device;
    const KernelLaunch *launch;
    Arena launch_arena, pair_arena;
    uint64_t *addresses; /* by buffer */
    BenchRegion *buffers;
    LIST(BenchRegion) regions; /* the buffers, then the original's variables */
    void **arguments;
    void *functions[BENCH_SIDES];
} BenchWorkspace;

/* Keeps the buffers if the last pair had the same launch. */
void workspace_enter(BenchWorkspace *workspace, const BenchPair *pair);

void workspace_restore(const BenchWorkspace *workspace, const BenchRegion *region, BenchSide side);
void workspace_launch(const BenchWorkspace *workspace, BenchSide side);
void workspace_wait(const BenchWorkspace *workspace);

#endif
