/* One PTX file on its way through the optimizer and ptxas. */
#ifndef PROGRAMS_WRAP_JOB_H
#define PROGRAMS_WRAP_JOB_H

#include "programs/wrap/figures.h"
#include "programs/wrap/ptxas_command.h"
#include "programs/wrap/settings.h"

typedef struct PtxasJob {
    WrapperSettings *settings;
    const char *input; /* a regular file, never changed */
    const char *name;  /* what messages call it */
    PtxasCommand ptxas;
    Words as_given;         /* the user's ptxas command, if it can be run again */
    bool only_checks;       /* the PTX is the product, and ptxas is asked only for its verdict */
    FigureList block_sizes; /* as far as the kernels state them */

    /* Results. */
    const char *ptx; /* the file that was chosen: `input`, or one in the scratch directory */
    Words choices;   /* the flags that, after the user's, give `ptx` again */
} PtxasJob;

/* The choice that leaves a whole module as it was. */
extern const char keep_original_flag[];

#endif
