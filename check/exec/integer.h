/* Integer arithmetic. A result's bits above its width are arbitrary. */
#ifndef CHECK_EXEC_INTEGER_H
#define CHECK_EXEC_INTEGER_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

/* DO_ADD to DO_DP2A on integers. `carry` is the thread's flag. */
ExecValue integer_arithmetic(const ExecOperation *operation, const ExecValue *sources,
                             ExecValue *carry);

#endif
