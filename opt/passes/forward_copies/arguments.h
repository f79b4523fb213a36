/* Passes the source's generic address to a function that would only have read the copy. */
#ifndef OPT_PASSES_FORWARD_COPIES_ARGUMENTS_H
#define OPT_PASSES_FORWARD_COPIES_ARGUMENTS_H

#include "opt/passes/forward_copies/copies.h"

/* NULL, or why the callee cannot be given the source's address. */
const char *argument_obstacle(const Copies *copies, const Plan *plan);
void forward_argument(Copies *copies, const Plan *plan);

#endif
