/* Times a launch from each side, with the memory and the caches in a known state. */
#ifndef PROGRAMS_BENCH_TIMING_H
#define PROGRAMS_BENCH_TIMING_H

#include "programs/bench/workspace.h"

typedef struct BenchTimer {
    void *start, *end;   /* events */
    void *sweep, *delay; /* kernels */
    uint64_t filler;     /* memory that is read to empty the L2 cache */
    size_t filler_size;
} BenchTimer;

/* Returns false if the device has no timer. */
bool timer_open(BenchTimer *timer, const BenchDevice *device, bool needs_filler);

/* Past the deadline, by clock_seconds, it takes only the rounds that a verdict needs. */
BenchFigures timer_measure(const BenchTimer *timer, const BenchWorkspace *workspace,
                           BenchCaches caches, unsigned rounds, double deadline);

#endif
