/* The first steps of a trial: tests on pointers, each kept only if the passes on memory gain.
 *
 * The conditions at entry are the same for the whole launch, and no other has removed any code
 * yet. So those passes see all that any thread may do, also one that later falls back. */
#ifndef OPT_FAST_PATH_MEMORY_H
#define OPT_FAST_PATH_MEMORY_H

#include "opt/cost.h"
#include "opt/turn.h"

/* What a trial may test. */
typedef struct Licence {
    bool has_fallback;
    bool tests_anything; /* and not just what a flag names */
    /* As the trial began: the pointers that were worth comparing, and what that is to improve on.
     */
    int64_t pairs;
    Estimate original;
} Licence;

void test_memory(Turn *turn, Licence licence);

#endif
