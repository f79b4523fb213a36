/* A store is dead if every path from it overwrites its bytes before anything may read them. */
#ifndef OPT_PASSES_REUSE_LOADS_OVERWRITTEN_STORES_H
#define OPT_PASSES_REUSE_LOADS_OVERWRITTEN_STORES_H

#include "opt/passes/reuse_loads/reuse.h"

void remove_overwritten_stores(Reuse *reuse);

#endif
