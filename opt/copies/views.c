/* Copies whose source is chosen at run time, as in `Stage s = chain.stage[k]`.
 *
 * Such a source is a view: the bytes from some address value on, in a space that never changes. It
 * gets a symbol of its own, as large as what is copied, so that the rest treats it as any source.
 */
#include "opt/analysis/progressions.h"
#include "opt/analysis/ranges.h"
#include "opt/copies/copies.h"

enum { LONGEST_CHAIN = 32, MOST_VIEWS = 32, MOST_LOADS_TRIED = 1024, GREATEST_ALIGNMENT = 16 };

/* An address as a value that the loop does not change, plus a known offset. */
typedef struct Peeled {
    ValueId base;
    int64_t start, step;
    Symbol *anchor; /* whose address is added too, if any */
} Peeled;

/* The one value that a loop's counter starts from, or 0. */
static ValueId initial_value(const Pass *pass, ValueId phi, const Loop *loop) {
    const Value *value = value_of(pass, phi);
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
    const Stmt *def = definition_of(pass, address->base);
    int64_t step;
    if (loop && value_of(pass, address->base)->block == loop->header->id &&
        induction_step(pass, address->base, &step)) {
        ValueId initial = initial_value(pass, address->base, loop);
        if (!initial || step != (int16_t)step)
            return false;
        address->base = initial;
        address->step += step;
        return true;
    }
    for (uint32_t i = 1; def && is_integer_op(def, OP_ADD, 3, 0) && i < 3; i++) {
        Progression added = progression_at(pass, &def->operands[3 - i], def);
        bool anchors = !address->anchor && !added.generic && added.base &&
                       can_name(pass, added.base, pass->function->last);
        if (added.known && (!added.base || anchors) && (!added.loop || added.loop == loop) &&
            is_plain_register(&def->operands[i])) {
            *address = (Peeled){def->operands[i].value, address->start + added.start,
                                address->step + added.step, anchors ? added.base : address->anchor};
            return true;
        }
    }
    return false;
}

/* The greatest power of two known to divide the value. `budget` bounds the recursion. */
static uint64_t alignment_of(Pass *pass, ValueId id, int *budget) {
    Progression exact = progression_of(pass, id);
    if (exact.known && exact.base)
        return lowest_bit(exact.base->align | (uint32_t)exact.start | (uint32_t)exact.step |
                          GREATEST_ALIGNMENT);
    const Value *value = value_of(pass, strip_copies(pass, id));
    const Stmt *def = definition_of(pass, strip_copies(pass, id));
    bool splits = def && (is_integer_op(def, OP_ADD, 3, 0) || is_integer_op(def, OP_SELP, 4, 0));
    uint64_t bits = GREATEST_ALIGNMENT;
    if (--*budget < 0)
        return 1;
    if (def && is_integer_op(def, OP_MAD, 4, MOD_LO | MOD_WIDE) &&
        is_plain_register(&def->operands[3])) {
        Interval product = product_range(pass, def);
        return lowest_bit((uint64_t)product.low | product.stride |
                          alignment_of(pass, def->operands[3].value, budget));
    }
    for (uint32_t i = 1; splits && i < 3; i++)
        bits |= is_plain_register(&def->operands[i])
                    ? alignment_of(pass, def->operands[i].value, budget)
                : def->operands[i].kind == OPERAND_INTEGER ? (uint64_t)def->operands[i].number
                                                           : 1;
    for (uint32_t i = 0; is_merge(value) && i < value->input_count; i++)
        bits |= alignment_of(pass, value->inputs[i], budget);
    if (!splits && !is_merge(value)) {
        Interval range = range_in(pass, id, &pass->cfg->blocks[value_of(pass, id)->block]);
        bits |= (uint64_t)range.low | range.stride;
    }
    return lowest_bit(bits);
}

View *view_of(const Copies *copies, const Symbol *source) {
    for (uint32_t i = 0; source && i < copies->views.count; i++)
        if (&copies->views.items[i]->symbol == source)
            return copies->views.items[i];
    return NULL;
}

static View *view_from(Copies *copies, Peeled address, Space space) {
    Pass *pass = copies->pass;
    ValueId base = address.base;
    for (uint32_t i = 0; i < copies->views.count; i++)
        if (copies->views.items[i]->base == base &&
            copies->views.items[i]->anchor == address.anchor &&
            copies->views.items[i]->symbol.space == space)
            return copies->views.items[i];
    const Value *value = value_of(pass, base);
    bool can_hold =
        definition_of(pass, base) ||
        (value->kind == VALUE_PHI && can_name(pass, value->reg->symbol, pass->function->last));
    if (copies->views.count == MOST_VIEWS || !can_hold || value->reg->type.bits != 64 ||
        value->reg->pinned)
        return NULL;
    View *view = NEW(pass->scratch, View);
    int budget = LONGEST_CHAIN;
    uint64_t align = lowest_bit(alignment_of(pass, base, &budget) |
                                (address.anchor ? address.anchor->align : 0));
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
    Peeled address = {strip_copies(pass, operand->value), operand->number};
    for (int steps = 0; steps < LONGEST_CHAIN && peel_step(pass, &address, to.loop); steps++)
        address.base = strip_copies(pass, address.base);
    const Block *home = block_of(pass->cfg, load);
    int64_t count = !to.loop ? 1 : home->loop == to.loop ? times_run(pass, home) : 0;
    int64_t last = address.start + address.step * (count - 1);
    if (address.step != to.step || !count || address.start < 0 || last < 0 ||
        (to.loop &&
         loop_contains(to.loop, &pass->cfg->blocks[value_of(pass, address.base)->block])))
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
    for (uint32_t i = view->loads.count; i-- > 0 && view->loads.count - i <= MOST_LOADS_TRIED;) {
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

Operand view_address(Cursor *at, View *view) {
    Pass *pass = at->pass;
    const Value *base = value_of(pass, view->base);
    if (!view->held) {
        Cursor cursor = base->def ? cursor_after(pass, base->def)
                                  : cursor_at_start(pass, &pass->cfg->blocks[base->block]);
        view->held =
            COMPUTE(&cursor, 64, mnemonic_of(pass, "mov.b64"), register_operand(base->reg)).reg;
    }
    if (!view->anchor)
        return register_operand(view->held);
    Operand anchor = COMPUTE(at, 64, mnemonic_of(pass, "mov.u64"), symbol_operand(view->anchor));
    return COMPUTE(at, 64, mnemonic_of(pass, "add.s64"), anchor, register_operand(view->held));
}
