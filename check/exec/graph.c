#include "check/exec/graph.h"

#include "check/exec/buckets.h"

typedef LIST(uint32_t) Numbers;

bool *find_targets(Arena *arena, const Routine *routine) {
    bool *is_target = NEW_ARRAY(arena, bool, routine->code.count + 1);
    for (uint32_t at = 0; at < routine->code.count; at++) {
        const ExecInstr *instr = &routine->code.items[at];
        for (uint32_t i = 0; transfers_control(instr) && i < count_targets(instr); i++)
            is_target[successor_of(routine, at, i)] = true;
    }
    return is_target;
}

/* What can reach the end, in the postorder of a search backwards from there. Ranks count from 1. */
static Numbers order_backwards(Arena *arena, const Routine *routine, uint32_t *ranks) {
    BucketEntries edges = {0};
    for (uint32_t at = 0; at < routine->code.count; at++)
        for (uint32_t i = 0; i < count_successors(&routine->code.items[at]); i++)
            PUSH(arena, edges, (BucketEntry){successor_of(routine, at, i), at});
    Buckets predecessors = buckets_build(arena, &edges, routine->code.count);
    uint32_t *visited = NEW_ARRAY(arena, uint32_t, routine->code.count);
    Numbers stack = {0};
    Numbers order = {0};
    PUSH(arena, stack, last_instr_of(routine));
    ranks[last_instr_of(routine)] = UINT32_MAX;
    while (stack.count) {
        uint32_t at = stack.items[stack.count - 1];
        uint32_t edge = predecessors.starts[at] + visited[at]++;
        if (edge == predecessors.starts[at + 1]) {
            PUSH(arena, order, at);
            ranks[POP(stack)] = order.count;
        } else if (!ranks[predecessors.items[edge]]) {
            ranks[predecessors.items[edge]] = UINT32_MAX;
            PUSH(arena, stack, predecessors.items[edge]);
        }
    }
    return order;
}

static uint32_t meet(const uint32_t *joins, const uint32_t *ranks, uint32_t a, uint32_t b) {
    while (a != b) {
        if (ranks[a] < ranks[b])
            a = joins[a];
        else
            b = joins[b];
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration, on the reversed graph. */
uint32_t *find_joins(Arena *arena, const Routine *routine) {
    uint32_t count = routine->code.count;
    if (count == 0)
        return NULL;
    uint32_t *ranks = NEW_ARRAY(arena, uint32_t, count);
    uint32_t *joins = NEW_ARRAY(arena, uint32_t, count);
    Numbers order = order_backwards(arena, routine, ranks);
    for (uint32_t at = 0; at < count; at++)
        joins[at] = ranks[at] && at != last_instr_of(routine) ? UINT32_MAX : last_instr_of(routine);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = order.count - 1; rank-- > 0;) {
            uint32_t at = order.items[rank];
            uint32_t join = UINT32_MAX;
            for (uint32_t i = 0; i < count_successors(&routine->code.items[at]); i++) {
                uint32_t next = successor_of(routine, at, i);
                if (ranks[next] && joins[next] != UINT32_MAX)
                    join = join == UINT32_MAX ? next : meet(joins, ranks, join, next);
            }
            changed |= joins[at] != join;
            joins[at] = join;
        }
    }
    return joins;
}
