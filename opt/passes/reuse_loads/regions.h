/* Finds where a register can stand for a location that a loop keeps accessing.
 *
 * A region runs from the location's accesses to a block that follows them all. Nothing else in it
 * may touch the location or change its address. The widest is tried first, so that an unrolled loop
 * and its remainder share one load and one store. */
#ifndef OPT_PASSES_REUSE_LOADS_REGIONS_H
#define OPT_PASSES_REUSE_LOADS_REGIONS_H

#include "opt/passes/reuse_loads/reuse.h"

void promote_locations(Reuse *reuse);

#endif
