/* What each frame byte holds at each read: a forward dataflow over the blocks. */
#ifndef OPT_PASSES_FORWARD_COPIES_CONTENTS_H
#define OPT_PASSES_FORWARD_COPIES_CONTENTS_H

#include "opt/passes/forward_copies/copies.h"

/* Makes a plan for each load and argument. False if the budget runs out. */
bool plan_all_reads(Copies *copies);

#endif
