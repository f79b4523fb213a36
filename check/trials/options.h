/* What a check is asked for. */
#ifndef CHECK_TRIALS_OPTIONS_H
#define CHECK_TRIALS_OPTIONS_H

#include "check/exec/inputs.h"
#include "check/exec/run.h"
#include "ir/promises.h"

enum { DEFAULT_TRIALS = 200, DEFAULT_STEPS = 400000, DEFAULT_BLOCKS = 4 };
enum { MAX_BLOCK_THREADS = 1024 };

typedef struct CheckOptions {
    Promises promises;
    uint64_t seed;
    uint64_t trials, steps;
    uint64_t threads; /* the most in a made-up block, if all of them have to run */
    uint64_t blocks;  /* the most that run of a launch file's grid */
    LaunchList launches;
    /* If not NULL, is shown each run of the first module that is about to be compared. */
    void (*on_run)(TrialInputs *inputs, const ProgramRun *run, void *context);
    void *context;
} CheckOptions;

/* The steps that the trials may take together, at each stage. A costly kernel gets fewer trials. */
static inline uint64_t work_of_trials(const CheckOptions *options) {
    enum { WORK_PER_TRIAL = 16000 };
    return options->trials * (options->steps < WORK_PER_TRIAL ? options->steps : WORK_PER_TRIAL);
}

#endif
