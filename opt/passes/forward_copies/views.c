#include "opt/passes/forward_copies/views.h"

enum { GREATEST_ALIGNMENT = 16 };

/* An address as a value that the loop does not change, plus a known offset. */
typedef struct Peeled {
    ValueId base;
    int64_t start, step;
    Symbol *anchor; /* whose address is added too, if any */
} Peeled;

/* The one value that a loop's counter starts from, or 0. */
static ValueId initial_value(const Pass *pass, ValueId phi, const Loop *loop) {
    const Value *value = value_of(pass->ssa, phi);
    ValueId initial = 0;
    for (uint32_t i = 0; i < value->input_count; i++) {
        if (loop_contains(loop, loop->header->preds[i]))
            continue;
        if (initial && initial != value->inputs[i])
            return 0;
        initial = value->inputs[i];
    }
    return initial;
}

static bool peel_step(Pass *pass, Peeled *address, const Loop *loop) {
    const Stmt *def = definition_of(pass->ssa, address->base);
    int64_t step;
    if (loop && value_of(pass->ssa, address->base)->block == loop->header->id &&
        induction_step(pass->ssa, address->base, &step)) {
        ValueId initial = initial_value(pass, address->base, loop);
        if (!initial || step != (int16_t)step)
            return false;
        address->base = initial;
        address->step += step;
        return true;
    }
    Linear sum;
    bool adds = as_linear(def, &sum) && sum.count == 2 && is_whole(&sum, 0) && is_whole(&sum, 1);
    for (uint32_t i = 1; adds && i < 3; i++) {
        Progression added = progression_at(scalars_of(pass), &def->operands[3 - i], def);
        bool anchors = !address->anchor && !added.generic && added.base &&
                       can_name(pass->function, added.base, pass->function->last);
        if (added.known && (!added.base || anchors) && (!added.loop || added.loop == loop) &&
            is_plain_register(&def->operands[i])) {
            *address = (Peeled){def->operands[i].value, address->start + added.start,
                                address->step + added.step, anchors ? added.base : address->anchor};
            return true;
        }
    }
    return false;
}

static View *view_from(Copies *copies, Peeled address, Space space) {
    Pass *pass = copies->pass;
    ValueId base = address.base;
    EACH_POINTER (view, copies->views)
        if (view->base == base && view->anchor == address.anchor && view->symbol.space == space)
            return view;
    const Value *value = value_of(pass->ssa, base);
    bool can_hold = definition_of(pass->ssa, base) ||
                    (value->kind == VALUE_PHI &&
                     can_name(pass->function, value->reg->symbol, pass->function->last));
    if (copies->views.count == MOST_VIEWS || !can_hold || value->reg->type.bits != 64 ||
        value->reg->pinned)
        return NULL;
    View *view = NEW(pass->scratch, View);
    uint64_t align =
        interval_alignment(range_in(scalars_of(pass), base, home_of(pass->ssa, base)),
                           GREATEST_ALIGNMENT | (address.anchor ? address.anchor->align : 0));
    *view = (View){{.space = space, .align = (uint32_t)align}, base, address.anchor};
    PUSH(pass->scratch, copies->views, view);
    return view;
}

Symbol *view_read_by(Copies *copies, const Stmt *load, Progression to, int64_t *distance) {
    Pass *pass = copies->pass;
    const Operand *operand = address_of(load);
    Space space = load->mnemonic->space;
    if (!pass->function->is_kernel || (space != SPACE_PARAM && space != SPACE_CONST) ||
        operand->kind != OPERAND_REGISTER || operand->number != (int16_t)operand->number ||
        pass->cfg->irreducible)
        return NULL;
    Peeled address = {strip_copies(pass->ssa, operand->value), operand->number};
    for (int steps = 0; steps < LONGEST_CHAIN && peel_step(pass, &address, to.loop); steps++)
        address.base = strip_copies(pass->ssa, address.base);
    const Block *home = block_of(pass->cfg, load);
    int64_t count = !to.loop ? 1 : home->loop == to.loop ? times_run(scalars_of(pass), home) : 0;
    int64_t last = address.start + address.step * (count - 1);
    if (address.step != to.step || !count || address.start < 0 || last < 0 ||
        (to.loop && loop_contains(to.loop, home_of(pass->ssa, address.base))))
        return NULL;
    View *view = view_from(copies, address, space);
    if (!view)
        return NULL;
    uint64_t end = (uint64_t)(last > address.start ? last : address.start) + access_size(load);
    view->symbol.size = end > view->symbol.size ? end : view->symbol.size;
    int64_t begin = last < address.start ? last : address.start;
    view->begin = !view->loads.count || begin < view->begin ? begin : view->begin;
    if (!view->loads.count || view->loads.items[view->loads.count - 1].stmt != load)
        PUSH(pass->scratch, view->loads, (ViewLoad){load, to.loop, begin, (int64_t)end});
    *distance = address.start - to.start;
    return &view->symbol;
}

/* Reading bytes that were never copied is harmless, but the address that they would have come from
 * may be wild. So loads that reach as far, both ways, must have run. */
bool is_view_valid_at(const Pass *pass, const View *view, const Stmt *at, int64_t begin,
                      int64_t end) {
    const Block *block = block_of(pass->cfg, at);
    bool has_begin = false;
    bool has_end = false;
    for (uint32_t i = view->loads.count; i-- > 0 && view->loads.count - i <= MOST_VIEW_LOADS;) {
        ViewLoad load = view->loads.items[i];
        bool has_run =
            load.loop ? dominates(load.loop->exiting, block) && !loop_contains(load.loop, block)
                      : stmt_dominates(pass->cfg, load.stmt, at);
        has_begin |= has_run && (load.begin <= begin || load.begin == view->begin);
        has_end |= has_run && (load.end >= end || (uint64_t)load.end == view->symbol.size);
        if (has_begin && has_end)
            return true;
    }
    return false;
}

Operand view_address(const Pass *pass, Builder *at, View *view) {
    const Value *base = value_of(pass->ssa, view->base);
    if (!view->held) {
        Builder home = base->def ? builder_after(pass->function, base->def)
                                 : builder_at_start(pass->cfg, &pass->cfg->blocks[base->block]);
        view->held = BUILD(&home, "mov.b64", register_operand(base->reg)).reg;
    }
    if (!view->anchor)
        return register_operand(view->held);
    Operand anchor = BUILD(at, "mov.u64", symbol_operand(view->anchor));
    return BUILD(at, "add.s64", anchor, register_operand(view->held));
}
