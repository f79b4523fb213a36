/* Which functions the passes may touch, and which of the user's globs found one. */
#ifndef OPT_ELIGIBILITY_H
#define OPT_ELIGIBILITY_H

#include "opt/pass.h"

/* Whether the passes may change the function. Says why not, once. */
bool may_optimize(Optimizer *optimizer, Function *function);
void warn_of_unused_requests(Optimizer *optimizer);

#endif
