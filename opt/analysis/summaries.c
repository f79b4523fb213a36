/* What is known across calls: each function's effects for its callers, and the spaces of the
 * pointers that a private function is given. */
#include "opt/analysis/origins.h"

#include <string.h>

const Summary *summary_of_call(const Pass *pass, const Stmt *call) {
    const Function *callee = call_parts(call).callee;
    return is_final(pass->optimizer, callee) ? facts_of(pass->optimizer, callee)->summary : NULL;
}

static uint64_t inputs_in(const Origins *origins, OriginSet set) {
    uint64_t inputs = set & ORIGIN_BIT(ORIGIN_OVERFLOW) ? UINT64_MAX : 0;
    EACH_BIT (bit, set & low_mask(origins->count))
        if (origins->items[bit].kind == ORIGIN_WORD && origins->items[bit].symbol->position < 64)
            inputs |= (uint64_t)1 << origins->items[bit].symbol->position;
    return inputs;
}

bool is_fixed_in_place(const Pass *pass, const Stmt *stmt) {
    if (is_opcode(stmt, OP_CALL)) {
        const Summary *summary = summary_of_call(pass, stmt);
        return !summary || summary->is_fixed_in_place;
    }
    if (stmt->mnemonic->effects.motion == MOTION_CONVERGENT || is_opcode(stmt, OP_TRAP) ||
        stmt->reads_changing)
        return true;
    /* A thread that polls with an atomic takes its result. */
    for (uint32_t i = 0; is_opcode(stmt, OP_ATOM) && i < stmt->count; i++)
        if ((stmt->operands[i].flags & IS_WRITTEN) &&
            value_of(pass, stmt->operands[i].value)->use_count)
            return true;
    return false;
}

bool polls(const Pass *pass, const Stmt *stmt) {
    const Loop *loop = block_of(pass->cfg, stmt)->loop;
    Space space = stmt->mnemonic->space;
    return loop && is_opcode(stmt, OP_LD) && (space == SPACE_GLOBAL || space == SPACE_GENERIC) &&
           !pass->ssa->first_phi[loop->header->id];
}

Summary summarize_function(Pass *pass) {
    const Origins *origins = origins_of(pass);
    Summary summary = {.order = ORDER_NONE, .keeps_inputs = origins->inputs_exposed};
    OriginSet written = 0;
    EACH_INSTR (stmt, pass->function) {
        Order order = polls(pass, stmt) ? ORDER_WAITS : order_of(pass, stmt);
        summary.order = order < summary.order ? order : summary.order;
        summary.is_fixed_in_place |= is_fixed_in_place(pass, stmt) || is_opcode(stmt, OP_EXIT);
        summary.reads |= (reads_of(pass, stmt).origins & ~ORIGIN_BIT(ORIGIN_LOCAL)) != 0;
        written |= writes_of(pass, stmt).origins;
    }
    OriginSet escaped = 0;
    OriginSet words = 0;
    for (uint32_t i = 0; i < origins->count; i++) {
        escaped |= origins->items[i].escape ? ORIGIN_BIT(i) : 0;
        words |= origins->items[i].kind == ORIGIN_WORD ? ORIGIN_BIT(i) : 0;
    }
    summary.keeps_inputs |= origins->settled ? inputs_in(origins, escaped) : UINT64_MAX;
    summary.writes_inputs = inputs_in(origins, written | (written ? origins->wild : 0));
    summary.writes_elsewhere =
        (written & ~words & ~ORIGIN_BIT(ORIGIN_LOCAL) & ~ORIGIN_BIT(ORIGIN_SHARED)) != 0;
    return summary;
}

bool summaries_equal(const Summary *a, const Summary *b) {
    return a->order == b->order && a->is_fixed_in_place == b->is_fixed_in_place &&
           a->reads == b->reads && a->writes_elsewhere == b->writes_elsewhere &&
           a->writes_inputs == b->writes_inputs && a->keeps_inputs == b->keeps_inputs;
}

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
