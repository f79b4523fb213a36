/* A second version of some blocks. It has their `.loc`s and pragmas, and shares their storage. */
#ifndef IR_CLONE_REGION_H
#define IR_CLONE_REGION_H

#include "ir/ssa.h"

/* Blocks in the order of the text, which control enters only at `entry`. */
typedef struct Region {
    const Block *entry;
    LIST(const Block *) blocks;
} Region;

Region loop_region(Arena *arena, const Cfg *cfg, const Loop *loop);

/* Adds a copy at the function's end, and returns its entry, to which nothing jumps yet. It leaves
 * for the same places as the region. A register whose values stay inside is a fresh one there, and
 * the others are shared, so the two versions need no merging.
 *
 * NULL, with nothing changed, if the region has another way in or splits a `{ }`, or a name in it
 * would mean something else at the end. It takes time in proportion to the function. */
Label *clone_region(Arena *scratch, const Ssa *ssa, Region region);

#endif
