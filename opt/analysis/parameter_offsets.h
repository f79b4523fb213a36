#ifndef OPT_ANALYSIS_PARAMETER_OFFSETS_H
#define OPT_ANALYSIS_PARAMETER_OFFSETS_H

#include "opt/analysis/interval.h"
#include "opt/instructions.h"

/* The bytes of a kernel's `parameter` at which a load may start. */
Interval offsets_into(Pass *pass, const Stmt *load, const Symbol *parameter);

#endif
