#include "check/trials/entry_test.h"

#include "check/exec/graph.h"

static bool leads_to(Arena *arena, const Routine *routine, uint32_t start, uint32_t goal) {
    bool *is_seen = NEW_ARRAY(arena, bool, routine->code.count);
    LIST(uint32_t) pending = {0};
    PUSH(arena, pending, start);
    while (pending.count) {
        uint32_t at = POP(pending);
        for (uint32_t i = 0; !is_seen[at] && i < count_successors(&routine->code.items[at]); i++)
            PUSH(arena, pending, successor_of(routine, at, i));
        is_seen[at] = true;
    }
    return is_seen[goal];
}

EntryTest entry_test_find(Arena *arena, const Routine *routine) {
    const bool *is_target = find_targets(arena, routine);
    EntryTest test = {0};
    uint32_t fallback = 0;
    for (uint32_t at = 0; at + 1 < routine->code.count && !is_target[at]; at++) {
        const ExecInstr *instr = &routine->code.items[at];
        if (instr->operation.action == DO_UNSUPPORTED)
            break;
        if (!transfers_control(instr))
            continue;
        if (instr->operation.action != DO_BRA || instr->guard.kind == ARG_NONE ||
            (test.routine && successor_of(routine, at, 0) != fallback))
            break;
        test = (EntryTest){routine, at};
        fallback = successor_of(routine, at, 0);
    }
    if (!test.routine || leads_to(arena, routine, test.last + 1, fallback))
        return (EntryTest){0};
    const ExecInstr *first = &routine->code.items[fallback];
    test.traps = first->operation.action == DO_TRAP && first->guard.kind == ARG_NONE;
    return test;
}
