/* Which origins leave the function's sight: stored, shuffled, returned, or kept by a callee. */
#ifndef OPT_ANALYSIS_ALIAS_ESCAPES_H
#define OPT_ANALYSIS_ALIAS_ESCAPES_H

#include "opt/analysis/alias/origin_set.h"

void find_exposed_inputs(const Pass *pass, Origins *origins);
void find_escapes(Pass *pass, Origins *origins);
Provenance argument_provenance(Pass *pass, Origins *origins, const Operand *argument);
const Symbol *slot_accessed(const Stmt *stmt); /* the argument slot of a `ld` or `st`, or NULL */

#endif
