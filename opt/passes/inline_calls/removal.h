/* Removes the private functions whose calls have all been inlined. */
#ifndef OPT_PASSES_INLINE_CALLS_REMOVAL_H
#define OPT_PASSES_INLINE_CALLS_REMOVAL_H

#include "opt/pass.h"

void remove_inlined_functions(Optimizer *optimizer);

#endif
