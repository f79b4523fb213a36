/* One PTX file on its way through the optimizer and ptxas, falling back on the original. */
#ifndef DRIVER_WRAP_JOB_H
#define DRIVER_WRAP_JOB_H

#include "programs/wrap/ptxas_command.h"
#include "programs/wrap/settings.h"

typedef struct Job {
    Settings *settings;
    const char *input; /* a regular file, never changed */
    const char *name;  /* what messages call it */
    PtxasCommand ptxas;
    Words as_given;   /* the user's ptxas command, if it can be run again */
    bool only_checks; /* the PTX is the product, and ptxas is asked only for its verdict */

    /* Results. */
    const char *ptx; /* the file that was chosen: `input`, or one in the scratch directory */
    Words choices;   /* the flags that, after the user's, give `ptx` again */
} Job;

/* The choice that leaves a whole module as it was. */
extern const char keep_original_flag[];

/* Returns a wait status, which is ptxas's own unless --strict or --fail-on objects. */
int job_run(Job *job);

/* Runs a job for PTX that the build will not assemble. `ptxas` may be NULL; `options`
 * are those that the PTX is meant to be assembled with. */
int job_check(Job *job, const char *ptxas, Words options);

#endif
