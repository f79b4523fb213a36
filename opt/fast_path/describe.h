/* A test in words, for its remark. */
#ifndef OPT_FAST_PATH_DESCRIBE_H
#define OPT_FAST_PATH_DESCRIBE_H

#include "opt/fast_path/conditions.h"

/* Such as `1 <= param4 < 2^31 and %nctaid.x * %ntid.x <= 2^31`, in pass->scratch. */
const char *describe_conditions(Pass *pass, ConditionList conditions);

/* Bytes of a parameter or a constant, as --specialize names them. */
const char *describe_word(Arena *arena, const Symbol *symbol, int64_t offset, uint32_t size);

#endif
