/* One value from two, for the instructions that share these steps. */
#ifndef CHECK_EXEC_COMBINE_H
#define CHECK_EXEC_COMBINE_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

/* `condition ? a : b`. */
ExecValue choose_value(ExecValue condition, ExecValue a, ExecValue b);

/* The .and, .or, .xor, .add, .min, .max, .inc, .dec or .exch of an atomic or a reduction. */
ExecValue combine_values(const ExecOperation *operation, ExecValue a, ExecValue b);

#endif
