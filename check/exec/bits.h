/* Logic, shifts and bit fields. Undefined bits are followed one by one, because compilers pack and
 * unpack padding together with the data beside it. */
#ifndef CHECK_EXEC_BITS_H
#define CHECK_EXEC_BITS_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

/* DO_AND to DO_FNS. */
ExecValue bit_arithmetic(const ExecOperation *operation, const ExecValue *sources);

#endif
