/* Puts a register in the place of a location.
 *
 * No access is added. Where the paths disagree about whether the register is loaded yet, or has
 * been stored to, a predicate keeps track and guards the load or the final store. */
#ifndef OPT_PASSES_REUSE_LOADS_PROMOTION_H
#define OPT_PASSES_REUSE_LOADS_PROMOTION_H

#include "opt/passes/reuse_loads/reuse.h"

bool can_load_before(const Reuse *reuse, const Event *load, const Loop *loop);
void hoist_load(Reuse *reuse, const Event *load, const Loop *loop);
void keep_in_register(Reuse *reuse, const HeldRegion *region);

#endif
