/* The command line of ptxopt-bench. */
#ifndef PROGRAMS_BENCH_OPTIONS_H
#define PROGRAMS_BENCH_OPTIONS_H

#include "programs/shared/usage.h"

enum { MAX_REPEATS = 1000 };

typedef enum BenchCaches { CACHES_WARM, CACHES_COLD, CACHE_STATES } BenchCaches;

typedef struct BenchArguments {
    const char *driver, *plan, *output;
    uint64_t repeats;
    uint64_t budget, timeout; /* in seconds; 0 for none */
    bool times[CACHE_STATES];
} BenchArguments;

extern const ProgramUsage bench_usage;

#endif
