/* Where each address may come from, which origins may be the same memory, and which escape. */
#ifndef OPT_ANALYSIS_ALIAS_ORIGINS_H
#define OPT_ANALYSIS_ALIAS_ORIGINS_H

#include "opt/analysis/alias/effects.h"
#include "opt/analysis/alias/provenance.h"

/* The memory that a statement may touch. */
typedef struct Footprint {
    OriginSet origins;
    Space space; /* SPACE_GENERIC if it is not known */
} Footprint;

Origins *origins_of(Pass *pass);

/* Whether it maps or waits for the shared memory of other blocks, without which it cannot use it.
 */
bool uses_clusters(const Module *module, const Function *function);

/* The one space that a generic address must be in, or SPACE_GENERIC. */
Space space_of(Pass *pass, const Operand *address);

/* Of a load, store or atomic. */
Footprint footprint_of(Pass *pass, const Stmt *access);

/* Of any instruction; no origins if it has no such effect. */
Footprint writes_of(Pass *pass, const Stmt *stmt);
Footprint reads_of(Pass *pass, const Stmt *stmt);
OriginSet aliases_of(const Origins *origins, OriginSet set);
bool may_overlap(const Origins *origins, Footprint a, Footprint b);

/* A global store that may write what any load reads, in a function that waits for nobody; or NULL.
 * That is the common case, and this finds it without the origins. */
const Stmt *store_that_aliases_all(const Pass *pass);

#endif
