/* The short table that ends a plan: what each setting gained. */
#ifndef PROGRAMS_BENCH_SUMMARY_H
#define PROGRAMS_BENCH_SUMMARY_H

#include "programs/bench/table.h"

typedef struct BenchTally {
    unsigned verdicts[BENCH_LOSS + 1];
    double logarithms, best, worst; /* of the ratios that have a verdict */
} BenchTally;

typedef struct BenchSetting {
    const char *name;
    unsigned launches;
    BenchTally tallies[CACHE_STATES];
} BenchSetting;

typedef struct BenchSummary {
    Arena *arena;
    LIST(BenchSetting) settings;
    bool has_times[CACHE_STATES];
} BenchSummary;

void bench_summary_add(BenchSummary *summary, const BenchPair *pair, const BenchNews *result);

/* Prints nothing if nothing was timed. */
void bench_summary_print(BenchSummary *summary, const BenchTable *table);

#endif
