#include "opt/analysis/calls/argument_spaces.h"

#include "opt/analysis/alias/escapes.h"
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/alias/pointer_arithmetic.h"

typedef struct Meeting {
    Provenance *arguments;
    uint32_t calls_seen;
} Meeting;

/* The callee has origins of its own; of the caller's, only the windows mean the same there. */
static Provenance as_passed(Pass *pass, const Operand *argument) {
    Origins *origins = origins_of(pass);
    if (!argument || !origins->settled)
        return mixed(pass, origins, index_of(0, 0, FROM_UNSEEN), 64);
    Provenance value = argument_provenance(pass, origins, argument);
    if ((value.traits & HIDDEN) && origins->leaks_window) {
        value.spaces = ANY_SPACE;
        value.taint |= ORIGIN_BIT(ORIGIN_SHARED);
    }
    bool is_other_window = value.taint & parameter_addresses(origins);
    value.taint = (value.taint & OUTSIDE_GLOBAL) | (is_other_window ? ORIGIN_BIT(ORIGIN_LOCAL) : 0);
    value.bases = value.terms = 0;
    return value;
}

static void meet_call(Pass *pass, const Stmt *call, Meeting *meeting, const Function *callee) {
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < callee->inputs.count; i++)
        meeting->arguments[i] =
            joined(meeting->arguments[i],
                   as_passed(pass, i < arguments.count ? &arguments.items[i] : NULL));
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
            if (!meeting->arguments)
                meeting->arguments = NEW_ARRAY(arena, Provenance, callee->inputs.count);
            meet_call(&pass, stmt, meeting, callee);
        }
    arena_release(&analyses);
}

/* Callers come first, so a function whose calls have not all been seen by now is in a cycle. */
static void adopt_spaces(Optimizer *optimizer, const Function *function, const Meeting *meeting) {
    FunctionRecord *record = record_of(optimizer, function);
    uint32_t count = function->inputs.count;
    bool complete = meeting->calls_seen &&
                    meeting->calls_seen == optimizer->calls->nodes[function->id].sites.count;
    if (!complete) {
        record->arguments = NULL;
        return;
    }
    if (!record->arguments)
        record->arguments = NEW_ARRAY(&optimizer->module->arena, Provenance, count);
    for (uint32_t i = 0; i < count; i++) {
        record->wants_another_turn |=
            !provenances_equal(record->arguments[i], meeting->arguments[i]);
        record->arguments[i] = meeting->arguments[i];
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
