/* Traces each byte that a store writes back through moves, shifts and packing to its load. */
#ifndef OPT_PASSES_FORWARD_COPIES_STORED_BYTES_H
#define OPT_PASSES_FORWARD_COPIES_STORED_BYTES_H

#include "opt/passes/forward_copies/copies.h"

/* Fills in what a store leaves in each of its bytes. */
void describe_store(Copies *copies, const FrameAccess *store, ContentId *bytes);
ContentId copy_content(Copies *copies, Symbol *source, int64_t delta);
ContentId other_content(Copies *copies, const Stmt *cause);

#endif
