/* Where each value may point: what symbols, arguments and loads give, carried round the loops. */
#ifndef OPT_ANALYSIS_ALIAS_PROVENANCE_H
#define OPT_ANALYSIS_ALIAS_PROVENANCE_H

#include "opt/analysis/alias/origin_set.h"

void trace_provenance(Pass *pass, Origins *origins);
Provenance provenance_at(Pass *pass, Origins *origins, const Operand *operand);

#endif
