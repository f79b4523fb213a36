/* What a check finds. */
#ifndef CHECK_TRIALS_VERDICT_H
#define CHECK_TRIALS_VERDICT_H

#include "check/exec/run.h"

typedef LIST(uint32_t) SourceOffsets;

typedef enum CheckConclusion {
    CONCLUSION_AGREE,
    CONCLUSION_DIFFER,
    CONCLUSION_INCONCLUSIVE
} CheckConclusion;

typedef struct CheckVerdict {
    CheckConclusion conclusion;
    const char *reason;                         /* unless they agree */
    uint32_t before_statement, after_statement; /* source offsets that go with it, or 0 */
    uint32_t trial_number;                      /* from 1, of a difference, and its shape: */
    uint32_t grid[3], block[3];
    uint32_t endings[END_COUNT]; /* of the first module's runs; those that finished were compared */
    uint32_t instructions, covered;
    uint32_t changed;        /* statements that differ, in both modules together */
    SourceOffsets unrun[2];  /* those of each module that no compared trial ran */
    bool is_partial;         /* it is inconclusive for that reason alone */
    RunCounts before, after; /* summed over the compared trials */
} CheckVerdict;

#endif
