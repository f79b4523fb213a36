/* The predicates that say whether a promoted location is loaded yet, and has been stored to.
 *
 * A thread has seven, so locations that are accessed in the same blocks share theirs. That is why
 * an unguarded access sets them at the end of its block, when all of those locations agree again.
 */
#ifndef OPT_PASSES_REUSE_LOADS_FLAGS_H
#define OPT_PASSES_REUSE_LOADS_FLAGS_H

#include "opt/passes/reuse_loads/reuse.h"

/* A predicate has no register where it is not needed; the first may be the second, negated. */
typedef struct Flags {
    HeldRegion region; /* the first to use them */
    Operand is_missing, is_dirty;
    Builder at_end; /* before they are cleared there */
    struct Flags *next;
} Flags;

bool is_surely_held(const Reuse *reuse, const HeldRegion *region, const Stmt *at);

/* Whether it takes a predicate that no earlier location has. */
bool needs_new_flags(const Reuse *reuse, const HeldRegion *region);

/* Those of an earlier location that runs alike, or else new ones. */
const Flags *flags_for(Reuse *reuse, const HeldRegion *region);

#endif
