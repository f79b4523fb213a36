/* Decides whether a function does the same in two modules. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "check/changes.h"
#include "ir/promises.h"

enum { DEFAULT_TRIALS = 200, DEFAULT_STEPS = 400000, DEFAULT_BLOCKS = 4 };

typedef struct CheckOptions {
    Promises promises;
    uint64_t seed;
    uint64_t trials, steps;
    uint64_t blocks; /* the most that run of a launch file's grid */
    LaunchList launches;
    /* If not NULL, is shown each run of the first module that is about to be compared. */
    void (*on_run)(Inputs *inputs, const Run *run, void *context);
    void *context;
} CheckOptions;

typedef enum Conclusion { CONCLUSION_AGREE, CONCLUSION_DIFFER, CONCLUSION_INCONCLUSIVE } Conclusion;

typedef struct Verdict {
    Conclusion conclusion;
    const char *reason;                         /* unless they agree */
    uint32_t before_statement, after_statement; /* source offsets that go with it, or 0 */
    uint32_t trial_number;                      /* from 1, of a difference, and its shape: */
    uint32_t grid[3], block[3];
    uint32_t endings[END_COUNT]; /* of the first module's runs; those that finished were compared */
    uint32_t instructions, covered;
    uint32_t changed;     /* statements that differ, in both modules together */
    Offsets unrun[2];     /* those of each module that no compared trial ran */
    bool is_partial;      /* it is inconclusive for that reason alone */
    Counts before, after; /* summed over the compared trials */
} Verdict;

/* The kernels of `before`, and the functions that have to be run directly because no kernel calls
 * them or a launch names them, in the order of their definitions. */
FunctionList check_entries(Arena *arena, const Module *before, const Module *after,
                           const LaunchList *launches);

/* `demangled` may be NULL. The verdict's text lives in `arena`. */
Verdict check_function(Arena *arena, const Module *before, const Module *after,
                       const Function *function, const char *demangled,
                       const CheckOptions *options);

#endif
