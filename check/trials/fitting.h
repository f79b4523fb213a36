/* Moves trials, as little as it can, to where they pass the entry test. */
#ifndef CHECK_TRIALS_FITTING_H
#define CHECK_TRIALS_FITTING_H

#include "check/trials/space.h"

typedef struct TrialFitter {
    Arena *arena;
    const InputSpace *space;
    const uint64_t *haven; /* a point that passes, once one is known */
    uint32_t searches;     /* for one */
} TrialFitter;

/* The result lives in `scratch`. It still fails the test if no point is known to pass. */
const Trial *fit_trial(TrialFitter *fitter, Arena *scratch, const Trial *trial);

#endif
