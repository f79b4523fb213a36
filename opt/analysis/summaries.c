/* Each function's effects, as its callers see them. */
#include "opt/analysis/origins.h"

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
    OriginSet words = origins_of_kind(origins, ORIGIN_WORD);
    OriginSet kept = origins->escaped;
    /* Its callers cannot tell what an argument was compared with, unless it is another. */
    EACH_BIT (bit, words) {
        OriginSet group = origins->items[bit].group;
        kept |= group & ~words ? ORIGIN_BIT(bit) : 0;
        if (group != ORIGIN_BIT(bit) || origins->items[bit].symbol->size > 8)
            summary.groups_inputs |= inputs_in(origins, origins->compared & ORIGIN_BIT(bit));
    }
    summary.keeps_inputs |= origins->settled ? inputs_in(origins, kept) : UINT64_MAX;
    summary.writes_inputs = inputs_in(origins, written);
    summary.writes_elsewhere =
        (written & ~words & ~ORIGIN_BIT(ORIGIN_LOCAL) & ~ORIGIN_BIT(ORIGIN_SHARED)) != 0;
    return summary;
}

bool summaries_equal(const Summary *a, const Summary *b) {
    return a->order == b->order && a->is_fixed_in_place == b->is_fixed_in_place &&
           a->reads == b->reads && a->writes_elsewhere == b->writes_elsewhere &&
           a->writes_inputs == b->writes_inputs && a->keeps_inputs == b->keeps_inputs &&
           a->groups_inputs == b->groups_inputs;
}
