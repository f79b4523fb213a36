#include "opt/fast_path/checkpoint.h"

Checkpoint checkpoint_take(Arena *arena, const Turn *turn) {
    return (Checkpoint){snapshot_take(arena, turn->function), *turn->optimizer->report,
                        turn->optimizer->rewrites,
                        turn->fast_path ? *turn->fast_path : (FastPath){0}};
}

void checkpoint_restore(const Checkpoint *checkpoint, Turn *turn) {
    Optimizer *optimizer = turn->optimizer;
    snapshot_restore(checkpoint->snapshot, turn->function);
    if (!optimizer->report->has_fault)
        *optimizer->report = checkpoint->report;
    optimizer->rewrites = checkpoint->rewrites;
    if (turn->fast_path)
        *turn->fast_path = checkpoint->fast_path;
}
