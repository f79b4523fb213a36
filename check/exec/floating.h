/* Float arithmetic and conversions. A `mul` and an `add` are never fused, and the approximate
 * functions are as exact as libm's. */
#ifndef CHECK_EXEC_FLOATING_H
#define CHECK_EXEC_FLOATING_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

/* DO_ADD to DO_TESTP on floats. */
ExecValue float_arithmetic(const ExecOperation *operation, const ExecValue *sources,
                           unsigned count);

ExecValue convert_value(const ExecOperation *operation, const ExecValue *sources, unsigned count);

#endif
