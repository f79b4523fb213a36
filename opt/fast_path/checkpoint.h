/* A point in a trial to go back to, with what had been reported by then. */
#ifndef OPT_FAST_PATH_CHECKPOINT_H
#define OPT_FAST_PATH_CHECKPOINT_H

#include "ir/snapshot.h"
#include "opt/turn.h"

typedef struct Checkpoint {
    const Snapshot *snapshot;
    Report report;
    uint64_t rewrites;
    FastPath fast_path;
} Checkpoint;

Checkpoint checkpoint_take(Arena *arena, const Turn *turn);
void checkpoint_restore(const Checkpoint *checkpoint, Turn *turn);

#endif
