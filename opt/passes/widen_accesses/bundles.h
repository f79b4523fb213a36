/* Which adjacent accesses become one. */
#ifndef OPT_PASSES_WIDEN_ACCESSES_BUNDLES_H
#define OPT_PASSES_WIDEN_ACCESSES_BUNDLES_H

#include "opt/passes/widen_accesses/pieces.h"

/* Pieces that fill `width` aligned bytes, each byte once. */
typedef struct Bundle {
    Piece *members[WIDEST_ACCESS]; /* by rising address */
    uint32_t count, width;
    Piece *first, *last; /* in the code. Loads rise to the first, and stores sink to the last */
    MultipleList conditions;
} Bundle;

typedef struct Miss {
    const Stmt *at;
    const char *why;
    const Stmt *cause;
} Miss;

/* What can be done by asking the test for no more than `asks`. */
typedef struct Widening {
    Asking asks;
    LIST(Bundle *) bundles; /* the loads come first */
    LIST(struct CopyLoop *) loops;
    MultipleList conditions;
    int64_t saved; /* as Estimate counts time */
    LIST(Miss) misses;
} Widening;

void plan_bundles(Pieces *pieces, Widening *plan);

static inline bool can_rely_on(const Widening *plan, Residue residue) {
    return residue.is_known && residue.asks <= plan->asks;
}

#endif
