/* The command line of ptxopt-bench. */
#ifndef PROGRAMS_BENCH_OPTIONS_H
#define PROGRAMS_BENCH_OPTIONS_H

#include "programs/shared/usage.h"

enum { MAX_REPEATS = 1000 };

typedef struct BenchArguments {
    const char *driver;
    uint64_t repeats;
} BenchArguments;

extern const ProgramUsage bench_usage;

#endif
