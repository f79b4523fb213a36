/* Loops that copy or fill a byte a trip.
 *
 * A wide trip skips some trips by adding to the counters, and then runs the next for all of their
 * bytes. So the loop ends by its own test, and leaves what it left. Source and destination are both
 * aligned, so they are the same or a whole unit apart, and overlap makes no difference. */
#ifndef OPT_PASSES_WIDEN_ACCESSES_COPY_LOOPS_H
#define OPT_PASSES_WIDEN_ACCESSES_COPY_LOOPS_H

#include "opt/passes/widen_accesses/bundles.h"

typedef struct CopyLoop {
    const Loop *loop;
    Stmt *load, *store; /* no load in a fill */
    uint32_t width;
    MultipleList conditions;
    int64_t saved; /* which `estimate` cannot see, since it does not count trips */
    /* If the trips are not known to be a multiple of the width, each asks whether enough are left:
     * whether `counter + ahead` is so far from `limit`. */
    ValueId counter;
    int64_t ahead, step;
    Operand limit;
    Compare stays;
    Type type;
} CopyLoop;

void plan_copy_loops(Alignments *alignments, Widening *plan);
void widen_copy_loop(Pass *pass, const CopyLoop *copy);

#endif
