/* Computes an address again at an earlier place, so that its load can be made there. */
#ifndef OPT_PASSES_REUSE_LOADS_RECOMPUTE_H
#define OPT_PASSES_REUSE_LOADS_RECOMPUTE_H

#include "opt/pass.h"

/* Each way into a loop that holds the operand's user, or else a statement above it in its block. */
typedef struct Earlier {
    const Loop *loop;
    const Stmt *stmt;
} Earlier;

bool can_compute_at(const Pass *pass, const Operand *operand, Earlier place);
Operand compute_at(const Pass *pass, Builder *at, Operand operand, Earlier place);

#endif
