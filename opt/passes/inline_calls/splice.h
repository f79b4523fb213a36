/* Puts a copy of a callee in the place of a call. The copy has fresh names throughout, and its
 * arguments and results are in registers. */
#ifndef OPT_PASSES_INLINE_CALLS_SPLICE_H
#define OPT_PASSES_INLINE_CALLS_SPLICE_H

#include "opt/passes/inline_calls/sites.h"

void splice_call(Pass *pass, const InlineSite *site);

#endif
