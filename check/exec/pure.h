/* Integer instructions whose result follows from their sources alone, so that they need no run. */
#ifndef CHECK_EXEC_PURE_H
#define CHECK_EXEC_PURE_H

#include "check/exec/operation.h"
#include "check/exec/value.h"

/* The first result. It is undefined for any other instruction, and where it needs the carry. */
ExecValue evaluate_pure(const ExecOperation *operation, const ExecValue *sources, unsigned count);

#endif
