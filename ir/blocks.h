/* Places in and between blocks, and new blocks. A block's number means nothing to the text, so
 * splitting one is placing a label. */
#ifndef IR_BLOCKS_H
#define IR_BLOCKS_H

#include "ir/build.h"

Builder builder_at_start(const Cfg *cfg, const Block *block); /* before its first instruction */
Builder builder_at_end(const Cfg *cfg,
                       const Block *block); /* before its terminator, after all else */

/* Runs exactly when control passes from `from` to `to`. It adds no block, and may have a guard. */
Builder builder_on_edge(const Cfg *cfg, const Block *from, const Block *to);
bool can_add_on_edge(const Block *from);

/* Places a fresh label, which is then the start of a block. */
void place_label(Builder *at, Label *label);

/* A label for the rest of the block, from `stmt` on. */
Label *split_before(Function *function, Stmt *stmt);

/* The start of a new block through which every way into the loop passes, and no way round it. */
Builder add_preheader(const Cfg *cfg, const Loop *loop);
bool can_add_preheader(const Cfg *cfg, const Loop *loop);

#endif
