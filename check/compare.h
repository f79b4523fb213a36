/* Compares what two finished runs left behind. */
#ifndef CHECK_COMPARE_H
#define CHECK_COMPARE_H

#include "check/run.h"

typedef struct Comparison {
    const char *difference; /* the one at the lowest address, or NULL */
    /* Source offsets of what last wrote it, or else read it; 0 for nothing. */
    uint32_t before_statement, after_statement;
    bool is_observable; /* the first run changed a byte that outlasts it */
} Comparison;

Comparison compare_runs(Arena *arena, Inputs *inputs, const Run *before, const Run *after);

#endif
