/* A function's body as it stood, for rewrites that may be taken back. */
#ifndef IR_SNAPSHOT_H
#define IR_SNAPSHOT_H

#include "ir/ir.h"

typedef struct Snapshot Snapshot;

Snapshot *snapshot_take(Arena *arena, const Function *function);

/* Each statement is again what and where it was, at the same address. */
void snapshot_restore(const Snapshot *snapshot, Function *function);

#endif
