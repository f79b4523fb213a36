/* --guard: takes back as little as will leave no function worse than it was. */
#ifndef PROGRAMS_WRAP_GUARD_H
#define PROGRAMS_WRAP_GUARD_H

#include "programs/wrap/assembly.h"

typedef struct GuardVerdict {
    Words kept;  /* the functions that stay as they were */
    Words notes; /* what was taken back, and why */
} GuardVerdict;

/* Adds to the job's choices, and replaces `attempt` by the one that they give. */
GuardVerdict guard_attempt(PtxasJob *job, JobAttempt *attempt, FigureList before);

#endif
