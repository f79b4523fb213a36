/* A load is redundant if every path to it has loaded or stored the same bytes since they last could
 * have changed. Each of those accesses then leaves the value in one register for that location. */
#ifndef OPT_PASSES_REUSE_LOADS_REDUNDANT_LOADS_H
#define OPT_PASSES_REUSE_LOADS_REDUNDANT_LOADS_H

#include "opt/passes/reuse_loads/reuse.h"

void remove_redundant_loads(Reuse *reuse);

#endif
