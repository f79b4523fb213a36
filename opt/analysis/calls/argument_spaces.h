/* What a private function can know of its arguments, from all its calls. */
#ifndef OPT_ANALYSIS_CALLS_ARGUMENT_SPACES_H
#define OPT_ANALYSIS_CALLS_ARGUMENT_SPACES_H

#include "opt/pass.h"

/* Fills in FunctionRecord.arguments. */
void infer_argument_spaces(Optimizer *optimizer);

#endif
