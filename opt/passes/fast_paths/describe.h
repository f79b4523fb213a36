/* A test in words, for its remark. */
#ifndef OPT_PASSES_FAST_PATHS_DESCRIBE_H
#define OPT_PASSES_FAST_PATHS_DESCRIBE_H

#include "opt/passes/fast_paths/conditions.h"

/* Such as `1 <= param4 < 2^31 and %nctaid.x * %ntid.x <= 2^31`, in pass->scratch. */
const char *describe_conditions(Pass *pass, ConditionList conditions);

#endif
