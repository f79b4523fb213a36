/* The state of one function's check. */
#ifndef CHECK_TRIALS_CHECKER_H
#define CHECK_TRIALS_CHECKER_H

#include "check/trials/fitting.h"
#include "check/trials/options.h"

typedef struct Checker {
    Arena *arena;
    const CheckOptions *options;
    ExecProgram *before, *after;
    InputProfile profile;
    ProgramChanges changes;       /* those that trials are aimed at */
    ProgramChanges other_version; /* if those are of one version */
    LIST(ExecInstr *) loop_tests; /* their branches, in the second module */
    const InputSpace *space;      /* or NULL */
    TrialFitter *fitter;          /* while trials are to take the fast path */
    Trial deciding_trial;         /* the one after which the verdict had a reason */
    uint32_t assumptions;
    uint64_t work;
    uint32_t retries, observed;
    uint8_t *explored; /* by any run of the first module */
    CheckVerdict verdict;
    const char *obstacle;
    uint32_t obstacle_statement, obstacle_depth;
} Checker;

#endif
