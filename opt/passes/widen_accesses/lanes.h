/* Writing a wide access, and moving the data between its lanes and the original registers. */
#ifndef OPT_PASSES_WIDEN_ACCESSES_LANES_H
#define OPT_PASSES_WIDEN_ACCESSES_LANES_H

#include "opt/passes/widen_accesses/bundles.h"

/* The data of a wide access. Two bytes are the low half of one word. */
typedef struct Lanes {
    Operand items[WIDEST_ACCESS / 4];
    uint32_t count;
    Type type;
} Lanes;

/* Fresh words for so many bytes. */
Lanes fresh_lanes(Function *function, uint32_t width);

/* An access of the same kind as `like`, that starts `offset` from its address. */
void add_wide_access(Builder *at, const Stmt *like, int64_t offset, const Lanes *lanes);

/* `sources` gains where each narrow result of a load now lies, by value, so that a store of the
 * same bytes can take the whole word. */
void merge_bundle(Pass *pass, const Bundle *bundle, Table *sources);

#endif
