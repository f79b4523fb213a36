/* Decides how a read could get its bytes from their sources: in how wide parts, and for each part,
 * from which source at which positions. */
#ifndef OPT_PASSES_FORWARD_COPIES_PLANS_H
#define OPT_PASSES_FORWARD_COPIES_PLANS_H

#include "opt/passes/forward_copies/states.h"

Plan plan_read(Copies *copies, const FrameAccess *access, const State *held);

/* What a store or an escape did to the bytes; NULL stands for CONTENT_MIXED. */
const char *why_no_copy(const Copies *copies, const Stmt *cause);

#endif
