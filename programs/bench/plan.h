/* What a run is to compare. All of it is read and checked before the GPU is opened. */
#ifndef PROGRAMS_BENCH_PLAN_H
#define PROGRAMS_BENCH_PLAN_H

#include "programs/check/sources.h"

/* The control is a second load of the original. */
typedef enum BenchSide { BENCH_BEFORE, BENCH_CONTROL, BENCH_AFTER, BENCH_SIDES } BenchSide;

typedef struct BenchPair {
    const KernelLaunch *launch;
    const LoadedModule *before, *after;
    const char *settings; /* the rows of the summary that it counts in, with commas between */
} BenchPair;

typedef struct BenchLaunchFile {
    const char *path;
    LaunchList launches;
} BenchLaunchFile;

/* A file that is named twice is held once, so that equal pointers say what can be reused. */
typedef struct BenchPlan {
    Arena *arena;
    Printer *printer;
    LIST(LoadedModule *) modules;
    LIST(BenchLaunchFile) launch_files;
    LIST(BenchPair) pairs;
} BenchPlan;

/* Both print why they return false. `paths` are of a launch file and two modules. */
bool bench_plan_add(BenchPlan *plan, const char *const paths[3], const char *settings);
bool bench_plan_read(BenchPlan *plan, const char *path);

void bench_plan_release(BenchPlan *plan);

#endif
