/* One run of ptxas for a job. What it printed waits until it is known which run counts. */
#ifndef PROGRAMS_WRAP_ASSEMBLY_H
#define PROGRAMS_WRAP_ASSEMBLY_H

#include "programs/wrap/figures.h"
#include "programs/wrap/job.h"
#include "programs/wrap/rewrite.h"

typedef struct Assembly {
    int status;
    const char *ptx;
    const char *standard_output; /* a file, since `-o /dev/stdout` puts the cubin there */
    const char *log;
    FigureList figures;
} Assembly;

/* The module as it was optimized with the job's choices, and what ptxas made of it. */
typedef struct JobAttempt {
    RewrittenFile rewrite;
    Assembly assembly;
} JobAttempt;

Assembly assemble(const PtxasJob *job, const char *ptx, const char *output);

/* Whether ptxas can be asked for some kernels alone. */
bool can_choose_kernels(const PtxasJob *job);

/* Only for the figures, with instructions counted: of at least these kernels, or of all if none is
 * named. The job's output stays as it is. */
Assembly assemble_kernels(const PtxasJob *job, const char *ptx, Words kernels);

/* Counts the instructions of an assembly that went to the job's output. */
void count_output(const PtxasJob *job, const Assembly *assembly);

JobAttempt attempt_choices(const PtxasJob *job);
bool is_rewritten(const PtxasJob *job, const JobAttempt *attempt);

/* Prints what the user's own command would have. Returns whether it could. */
bool replay(const PtxasJob *job, const Assembly *assembly);

/* ptxas's first complaint, or else how it ended. */
const char *reason_for_refusal(const PtxasJob *job, const Assembly *assembly);

#endif
