/* Copies whose source is chosen at run time, as in `Stage s = chain.stage[k]`.
 *
 * Such a source is a view: the bytes from some address value on, in a space that never changes. It
 * gets a symbol of its own, as large as what is copied, so that the rest treats it as any source.
 */
#ifndef OPT_PASSES_FORWARD_COPIES_VIEWS_H
#define OPT_PASSES_FORWARD_COPIES_VIEWS_H

#include "opt/passes/forward_copies/copies.h"

/* The view that a load reads in step with a store to `to`, and the offsets' difference. */
Symbol *view_read_by(Copies *copies, const Stmt *load, Progression to, int64_t *distance);
bool is_view_valid_at(const Pass *pass, const View *view, const Stmt *at, int64_t begin,
                      int64_t end);
Operand view_address(const Pass *pass, Builder *at, View *view);

#endif
