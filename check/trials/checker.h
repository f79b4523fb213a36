/* The state of one function's check. */
#ifndef CHECK_TRIALS_CHECKER_H
#define CHECK_TRIALS_CHECKER_H

#include "check/trials/changes.h"
#include "check/trials/options.h"

typedef struct Checker {
    Arena *arena;
    const CheckOptions *options;
    ExecProgram *before, *after;
    InputProfile profile;
    ProgramChanges changes;
    uint32_t assumptions;
    uint64_t work;
    uint32_t retries, observed;
    uint8_t *explored; /* by any run of the first module */
    CheckVerdict verdict;
    const char *obstacle;
    uint32_t obstacle_statement, obstacle_depth;
} Checker;

#endif
