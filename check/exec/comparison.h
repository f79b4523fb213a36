/* Comparisons of integers and floats. */
#ifndef CHECK_EXEC_COMPARISON_H
#define CHECK_EXEC_COMPARISON_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

CompareOutcome compare_numbers(const ExecOperation *operation, ExecType type, uint64_t a,
                               uint64_t b);

/* `setp` writes two results and `set` one. */
void evaluate_comparison(const ExecOperation *operation, const ExecValue *sources, unsigned count,
                         ExecValue *results);

#endif
