/* Takes a job through the optimizer and ptxas, falling back on the original. */
#ifndef PROGRAMS_WRAP_JOB_RUN_H
#define PROGRAMS_WRAP_JOB_RUN_H

#include "programs/wrap/job.h"

/* Returns a wait status, which is ptxas's own unless --strict or --fail-on objects. */
int job_run(PtxasJob *job);

/* Runs a job for PTX that the build will not assemble. `ptxas` may be NULL; `options`
 * are those that the PTX is meant to be assembled with. */
int job_check(PtxasJob *job, const char *ptxas, Words options);

#endif
