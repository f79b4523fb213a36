/* The table of results, in Markdown. Each row is written out at once. */
#ifndef PROGRAMS_BENCH_TABLE_H
#define PROGRAMS_BENCH_TABLE_H

#include "programs/bench/news.h"

typedef struct BenchTable {
    FILE *copy; /* of standard output, or NULL */
    BenchNews device;
} BenchTable;

void bench_print(const BenchTable *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void bench_print_head(const BenchTable *table);

/* One for each state of the caches that was timed, or else one with no times. */
void bench_print_rows(const BenchTable *table, const BenchPair *pair, const BenchNews *result);

const char *bench_caches_name(BenchCaches caches);

#endif
