#include "opt/analysis/calls/summaries.h"

#include "opt/analysis/alias/origins.h"

static uint64_t inputs_in(const Origins *origins, OriginSet set) {
    uint64_t inputs = set & ORIGIN_BIT(ORIGIN_OVERFLOW) ? UINT64_MAX : 0;
    EACH_BIT (bit, set & low_mask(origins->count))
        if (origins->items[bit].kind == ORIGIN_WORD && origins->items[bit].symbol->position < 64)
            inputs |= (uint64_t)1 << origins->items[bit].symbol->position;
    return inputs;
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
    OriginSet kept = origins->escaped | (origins->compared & ORIGIN_BIT(ORIGIN_OVERFLOW));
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
