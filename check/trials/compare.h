/* Compares what two finished runs left behind. */
#ifndef CHECK_TRIALS_COMPARE_H
#define CHECK_TRIALS_COMPARE_H

#include "check/exec/inputs.h"
#include "check/exec/run.h"

typedef struct RunComparison {
    const char *difference; /* the one at the lowest address, or NULL */
    /* Source offsets of what last wrote it, or else read it; 0 for nothing. */
    uint32_t before_statement, after_statement;
    bool is_observable; /* the first run changed a byte that outlasts it */
} RunComparison;

RunComparison compare_runs(Arena *arena, TrialInputs *inputs, const ProgramRun *before,
                           const ProgramRun *after);

#endif
