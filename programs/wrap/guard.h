/* --guard: takes back as little as will leave no function worse than it was. */
#ifndef DRIVER_WRAP_GUARD_H
#define DRIVER_WRAP_GUARD_H

#include "programs/wrap/assembly.h"

typedef struct Verdict {
    Words kept;  /* the functions that stay as they were */
    Words notes; /* what was taken back, and why */
} Verdict;

/* Adds to the job's choices, and replaces `attempt` by the one that they give. */
Verdict guard(Job *job, Attempt *attempt, FigureList before);

#endif
