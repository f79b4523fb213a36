/* Which bytes of a kernel's parameter an indexed load may read. */
#ifndef OPT_ANALYSIS_ALIAS_PARAMETER_OFFSETS_H
#define OPT_ANALYSIS_ALIAS_PARAMETER_OFFSETS_H

#include "opt/analysis/scalar/interval.h"
#include "opt/pass.h"

Interval offsets_into(Pass *pass, const Stmt *load, const Symbol *parameter);

#endif
