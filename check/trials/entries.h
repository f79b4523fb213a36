/* Chooses the functions to run. */
#ifndef CHECK_TRIALS_ENTRIES_H
#define CHECK_TRIALS_ENTRIES_H

#include "check/exec/launch.h"
#include "ir/ir.h"

/* The kernels of `before`, and the functions that have to be run directly because no kernel calls
 * them or a launch names them, in the order of their definitions. */
FunctionList check_entries(Arena *arena, const Module *before, const Module *after,
                           const LaunchList *launches);

#endif
