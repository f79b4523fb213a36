/* What --assume=same-or-disjoint shows with no test, and so also for a launch in place. */
#ifndef OPT_ANALYSIS_ALIAS_SAME_OFFSETS_H
#define OPT_ANALYSIS_ALIAS_SAME_OFFSETS_H

#include "opt/analysis/alias/origin_set.h"
#include "opt/analysis/scalar/algebra.h"

/* Whether two addresses with these origins are `p + x + c` and `q + x + d`. Equal pointers put them
 * `d - c` apart, and others put them in different buffers. So they overlap only if c and d do. */
bool differ_only_in_pointer(Pass *pass, Sum a, OriginSet of_a, Sum b, OriginSet of_b);

#endif
