/* Lets origins share a bit, in a function that has more than a set holds.
 *
 * A pool stands for each of its members, so any division into pools is right, as long as the
 * members are under the same promises. How a word seems to be used decides only what is lost:
 * pointers keep their own bits while there are any, and what is written stays apart from what is
 * read. */
#ifndef OPT_ANALYSIS_ALIAS_POOLS_H
#define OPT_ANALYSIS_ALIAS_POOLS_H

#include "opt/analysis/alias/origin_set.h"

/* `origins` has only the fixed ones so far. */
void form_pools(Pass *pass, Origins *origins);

/* The pool of a variable, or of the word that starts at `offset`; or 0. */
OriginSet pool_of(const Origins *origins, const Symbol *symbol, uint64_t offset);

/* The pools that may have a word within these bytes. */
OriginSet pools_within(const Origins *origins, const Symbol *symbol, uint64_t begin, uint64_t end);

/* The kernel's parameter whose address this value is, if only `ld.param` uses it. That takes no bit
 * where they are short. */
const Symbol *parameter_only_loaded_from(const Pass *pass, ValueId id);

#endif
