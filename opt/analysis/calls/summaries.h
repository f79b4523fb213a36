/* Each function's effects, as its callers see them. */
#ifndef OPT_ANALYSIS_CALLS_SUMMARIES_H
#define OPT_ANALYSIS_CALLS_SUMMARIES_H

#include "opt/analysis/alias/effects.h"

Summary summarize_function(Pass *pass);
bool summaries_equal(const Summary *a, const Summary *b);

#endif
