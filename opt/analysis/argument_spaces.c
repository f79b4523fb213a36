/* The spaces of the pointers that a private function is given, from all its calls. */
#include "opt/analysis/origins.h"

#include <string.h>

typedef struct Meeting {
    uint8_t *spaces;
    uint32_t calls_seen;
} Meeting;

static void meet_call(Pass *pass, const Stmt *call, Meeting *meeting, const Function *callee) {
    Origins *origins = origins_of(pass);
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < callee->inputs.count; i++) {
        Space space = SPACE_GENERIC;
        if (i < arguments.count && callee->inputs.items[i]->size == 8)
            space =
                provenance_space(origins, argument_provenance(pass, origins, &arguments.items[i]));
        meeting->spaces[i] =
            (uint8_t)(meeting->calls_seen == 0 || meeting->spaces[i] == space ? space
                                                                              : SPACE_GENERIC);
    }
    meeting->calls_seen++;
}

static bool takes_spaces(const Optimizer *optimizer, const Function *callee) {
    return is_final(optimizer, callee) && has_only_known_callers(callee) && callee->inputs.count;
}

static void meet_calls(Optimizer *optimizer, Function *caller, Meeting *meetings, Arena *arena) {
    Arena analyses = {.heap = arena->heap};
    Pass pass = {0};
    FunctionList callees = optimizer->calls->nodes[caller->id].callees;
    bool worthwhile = false;
    for (uint32_t i = 0; i < callees.count; i++)
        worthwhile |= takes_spaces(optimizer, callees.items[i]);
    if (worthwhile && pass_open(&pass, optimizer, caller, &analyses))
        EACH_INSTR (stmt, caller) {
            const Function *callee = is_opcode(stmt, OP_CALL) ? call_parts(stmt).callee : NULL;
            if (!callee || !takes_spaces(optimizer, callee))
                continue;
            Meeting *meeting = &meetings[callee->id];
            if (!meeting->spaces)
                meeting->spaces = NEW_ARRAY(arena, uint8_t, callee->inputs.count);
            meet_call(&pass, stmt, meeting, callee);
        }
    arena_release(&analyses);
}

/* Callers come first, so a function whose calls have not all been seen by now is in a cycle. */
static void adopt_spaces(Optimizer *optimizer, const Function *function, const Meeting *meeting) {
    FunctionFacts *facts = facts_of(optimizer, function);
    uint32_t count = function->inputs.count;
    bool complete = meeting->calls_seen &&
                    meeting->calls_seen == optimizer->calls->nodes[function->id].sites.count;
    if (!facts->argument_spaces && !complete)
        return;
    if (!facts->argument_spaces)
        facts->argument_spaces = NEW_ARRAY(&optimizer->module->arena, uint8_t, count);
    if (!complete) {
        memset(facts->argument_spaces, SPACE_GENERIC, count);
    } else if (memcmp(facts->argument_spaces, meeting->spaces, count) != 0) {
        memcpy(facts->argument_spaces, meeting->spaces, count);
        facts->wants_another_turn = true;
    }
}

void infer_argument_spaces(Optimizer *optimizer) {
    Arena arena = {.heap = optimizer->module->arena.heap};
    Meeting *meetings = NEW_ARRAY(&arena, Meeting, optimizer->calls->count);
    for (uint32_t i = optimizer->calls->bottom_up.count; i-- > 0;) {
        Function *function = optimizer->calls->bottom_up.items[i];
        adopt_spaces(optimizer, function, &meetings[function->id]);
        meet_calls(optimizer, function, meetings, &arena);
    }
    arena_release(&arena);
}
