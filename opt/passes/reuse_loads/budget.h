/* Keeps the searches of reuse-loads linear in the size of the function. */
#ifndef OPT_PASSES_REUSE_LOADS_BUDGET_H
#define OPT_PASSES_REUSE_LOADS_BUDGET_H

#include "opt/passes/reuse_loads/reuse.h"

void refill_budget(Reuse *reuse);
void begin_search(Reuse *reuse, const Event *access);
bool spend(Reuse *reuse, uint32_t steps); /* false from when it runs out to the search's end */

#endif
