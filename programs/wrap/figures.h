/* What ptxas made of each function: what its -v says, and the size of the code. */
#ifndef PROGRAMS_WRAP_FIGURES_H
#define PROGRAMS_WRAP_FIGURES_H

#include "programs/wrap/words.h"

#include <stdio.h>

typedef struct PtxasFigures {
    const char *name;
    unsigned sm;                               /* 0 unless this is a kernel, as is `registers` */
    unsigned registers;                        /* a thread's */
    unsigned stack, spill_stores, spill_loads; /* in bytes */
    unsigned threads;                          /* in a block; 0 unless the kernel states it */
    unsigned instructions;                     /* 0 unless they were counted in the cubin */
    unsigned loads, stores;                    /* global ones, counted with those */
    unsigned waits;                            /* runs of such loads with no store between */
    unsigned whole; /* instructions with the fallback; 0 if there is none */
} PtxasFigures;

typedef struct FigureList {
    PtxasFigures *items;
    size_t count;
} FigureList;

FigureList figures_parse(const char *log);
const PtxasFigures *figures_find(FigureList list, const char *name); /* or NULL */

/* Whether a line of ptxas's output is there only because of -v. */
bool is_verbose_line(const char *line);

/* What `after` takes more of than `before`: stack, spills or a warp's place. NULL if nothing. */
const char *figures_regression(const PtxasFigures *before, const PtxasFigures *after);

/* That `after` is longer with nothing to show for it, or NULL if it is not. */
const char *figures_lengthening(const PtxasFigures *before, const PtxasFigures *after);

/* Whether it could be worse than any other version: it has a frame, or leaves warps out. */
bool figures_may_regress(const PtxasFigures *function);

/* `kept` names the functions that --guard left as they were. */
void figures_report(FILE *stream, const char *title, FigureList before, FigureList after,
                    Words kept);

const char *readable_name(const char *name);

#endif
