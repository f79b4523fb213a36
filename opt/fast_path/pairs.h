/* Which pointers are worth comparing under --assume=same-or-disjoint.
 *
 * Each comparison costs time, and sends some launches in place to the fallback. So a pair is chosen
 * only for an access that gains by it. Any choice is sound: the others may still alias. */
#ifndef OPT_FAST_PATH_PAIRS_H
#define OPT_FAST_PATH_PAIRS_H

#include "opt/analysis/alias/origin_set.h"

typedef struct Pairs {
    OriginSet with[MOST_ORIGINS]; /* by origin: those that it is compared with; symmetric */
    OriginSet written;
    OriginSet spaceless; /* these are to be tested for the global space too */
    int64_t count;
    int64_t accesses, waits, coherent; /* that may go, with those in loops counted several times */
} Pairs;

const Pairs *choose_pairs(Pass *pass);

#endif
