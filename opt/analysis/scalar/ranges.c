#include "opt/analysis/scalar/ranges.h"

#include "ir/comparisons.h"
#include "ir/fold.h"
#include "ir/typing.h"
#include "opt/analysis/scalar/inductions.h"
#include "opt/analysis/scalar/remainders.h"

#include <string.h>

static void compute_range(Scalars *scalars, ValueId id);

static unsigned width_of(const Scalars *scalars, ValueId id) {
    unsigned bits = id ? value_of(scalars->ssa, id)->reg->type.bits : 64;
    return bits < 8 || bits > 64 ? 64 : bits;
}

Interval own_range(Scalars *scalars, ValueId id) {
    if (!scalars->range_demand.is_known) {
        scalars->range_demand.is_known = NEW_ARRAY(scalars->arena, bool, scalars->ssa->count);
        scalars->ranges = arena_take(scalars->arena, scalars->ssa->count * sizeof(Interval));
    }
    return demand(scalars, &scalars->range_demand, id, compute_range)
               ? scalars->ranges[id]
               : interval_any(width_of(scalars, id));
}

void forget_ranges(Scalars *scalars) {
    bool *is_known = scalars->range_demand.is_known;
    scalars->range_demand = (Demand){is_known ? memset(is_known, 0, scalars->ssa->count) : NULL};
}

static Interval special_range(const Function *function, const Special *special, unsigned bits) {
    if (!special->max)
        return interval_any(bits);
    int64_t most = (int64_t)special->max;
    bool is_id = special->name[1] == 't';
    if (is_id || (special->name[1] == 'n' && special->name[2] == 't')) {
        /* .maxntid bounds only the product of the three sizes. */
        const uint32_t *limits = function->max_threads;
        int64_t required = function->required_threads[special->name[is_id ? 5 : 6] - 'x'];
        int64_t size = required ? required : (int64_t)limits[0] * limits[1] * limits[2];
        if (required && !is_id)
            return interval_of(required);
        if (size && size - is_id < most)
            most = size - is_id;
    }
    return interval_between(special->name[1] == 'n', most, 1);
}

static Interval compared_with(Interval range, const Fact *fact, Interval other) {
    Interval own = interval_as(range, fact->type);
    bool is_unsigned = fact->type.kind != CLASS_SIGNED;
    bool below = fact->compare == CMP_LT || fact->compare == CMP_LE || fact->compare == CMP_EQ;
    bool above = fact->compare == CMP_GT || fact->compare == CMP_GE || fact->compare == CMP_EQ;
    if (fact->compare == CMP_NE && !other.stride) {
        below = own.high == other.low;
        above = own.low == other.low;
    }
    if ((!below && !above) ||
        (is_unsigned && fact->compare != CMP_NE && (other.low < 0 || (own.low < 0 && !below))))
        return range;
    bool is_strict = fact->compare == CMP_LT || fact->compare == CMP_GT || fact->compare == CMP_NE;
    int64_t low = is_unsigned && fact->compare != CMP_NE ? 0 : INT64_MIN;
    int64_t high = INT64_MAX;
    if (below)
        high = other.high - (is_strict && other.high > INT64_MIN);
    if (above)
        low = other.low + (is_strict && other.low < INT64_MAX);
    if (!interval_clip(&own, low, high))
        return range;
    return (uint64_t)own.high - (uint64_t)own.low <= (uint64_t)range.high - (uint64_t)range.low
               ? own
               : range;
}

static bool bounds_value(const Scalars *scalars, const Fact *fact, ValueId id, const Block *block) {
    return fact->kind == FACT_COMPARES && holds_in(fact, block) &&
           fact->type.bits == width_of(scalars, id);
}

static Interval literal_range(const Fact *fact) {
    return interval_as(interval_of(fact->other->number), fact->type);
}

/* Only comparisons with literals bound it, so that facts never chase each other. */
static Interval other_range(Scalars *scalars, const Fact *fact, const Block *block) {
    if (fact->other->kind == OPERAND_INTEGER)
        return literal_range(fact);
    if (!is_plain_register(fact->other))
        return interval_as(interval_any(fact->type.bits), fact->type);
    ValueId id = fact->other->value;
    Interval range = own_range(scalars, id);
    for (const Fact *known = facts_about(scalars, id); known; known = known->next)
        if (bounds_value(scalars, known, id, block) && known->other->kind == OPERAND_INTEGER)
            range = compared_with(range, known, literal_range(known));
    return interval_as(range, fact->type);
}

/* A `!=` tells only at an end of the range, so it comes last. */
Interval range_in(Scalars *scalars, ValueId id, const Block *block) {
    Interval range = own_range(scalars, id);
    const Fact *facts = facts_about(scalars, id);
    for (int is_last = 0; facts && is_last < 2; is_last++)
        for (const Fact *fact = facts; fact; fact = fact->next)
            if (bounds_value(scalars, fact, id, block) && (fact->compare == CMP_NE) == is_last)
                range = compared_with(range, fact, other_range(scalars, fact, block));
    return range;
}

static Interval multiples_of(uint64_t align, unsigned bits) {
    return interval_unbounded((Interval){.stride = align}, bits);
}

Interval range_at(Scalars *scalars, const Operand *operand, const Stmt *at, unsigned bits) {
    const Cfg *cfg = scalars->ssa->cfg;
    Interval base = interval_any(bits);
    if (operand->kind == OPERAND_INTEGER)
        return interval_of(sign_extend((uint64_t)operand->number, bits));
    if (operand->kind == OPERAND_SPECIAL)
        base = special_range(cfg->function, operand->special, bits);
    else if (operand->kind == OPERAND_SYMBOL && operand->symbol->space <= SPACE_PARAM &&
             operand->symbol->type.kind != CLASS_OPAQUE && operand->symbol->align)
        base = multiples_of(operand->symbol->align, bits);
    else if (operand->kind == OPERAND_REGISTER && !operand->selector &&
             !(operand->flags & (IS_WRITTEN | MINUS)) && operand->reg->type.bits >= bits)
        base = range_in(scalars, operand->value, block_of(cfg, at));
    return interval_add(base, interval_of(operand->number), bits);
}

static Interval read_as(Scalars *scalars, const Stmt *stmt, const Operand *operand, Type type) {
    return interval_as(range_at(scalars, operand, stmt, type.bits), type);
}

static Interval widened(Scalars *scalars, const Stmt *def, const Operand *operand, Type type,
                        unsigned bits) {
    return type.bits < bits ? read_as(scalars, def, operand, type)
                            : range_at(scalars, operand, def, bits);
}

Interval addend_range(Scalars *scalars, const Stmt *def, const Linear *linear, uint32_t index) {
    const Addend *addend = &linear->addends[index];
    unsigned bits = linear->bits;
    Interval range = widened(scalars, def, addend->operand, addend->type, bits);
    if (addend->is_negated)
        return interval_multiply(range, interval_of(-1), bits);
    if (!addend->factor)
        return range;
    Interval factor = addend->is_shifted
                          ? range_at(scalars, addend->factor, def, 32)
                          : widened(scalars, def, addend->factor, addend->type, bits);
    if (addend->is_shifted)
        factor = factor.stride || factor.low < 0 || factor.low >= bits
                     ? interval_any(bits)
                     : interval_of((int64_t)((uint64_t)1 << factor.low));
    return interval_multiply(range, factor, bits);
}

/* The operations that read their two operands as numbers of the instruction's type. */
static Interval evaluate_numeric(Opcode opcode, Type type, Interval a, Interval b) {
    bool huge = type.kind != CLASS_SIGNED && a.low < 0;
    if (opcode == OP_REM && b.low > 0 && (a.low >= 0 || huge))
        return interval_between(0, !huge && a.high < b.high ? a.high : b.high - 1, 1);
    if (opcode == OP_SHR && huge && !b.stride && b.low > 0 && b.low < type.bits)
        return interval_between(0, (int64_t)(UINT64_MAX >> b.low), 1);
    if (opcode == OP_MIN && huge && b.low >= 0)
        return interval_between(0, b.high, 1);
    if (huge || (type.kind != CLASS_SIGNED && b.low < 0))
        return interval_any(type.bits);
    if (opcode == OP_MIN)
        return interval_between(a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high,
                                1);
    if (opcode == OP_MAX)
        return interval_between(a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                                1);
    if (opcode == OP_SHR && !b.stride && b.low < type.bits)
        return interval_between(a.low >> b.low, a.high >> b.low, 1);
    if (opcode == OP_SHR && a.low >= 0)
        return interval_between(0, a.high, 1);
    if (opcode == OP_DIV && b.low > 0 && a.low >= 0)
        return interval_between(a.low / b.high, a.high / b.low, 1);
    return interval_any(type.bits);
}

unsigned outcomes_by_ranges(Scalars *scalars, const Stmt *test) {
    Type type = test->mnemonic->type;
    Interval a = interval_as(range_at(scalars, &test->operands[1], test, type.bits), type);
    Interval b = interval_as(range_at(scalars, &test->operands[2], test, type.bits), type);
    bool may_be_equal = a.low <= b.high && b.low <= a.high;
    bool is_huge = type.kind != CLASS_SIGNED && (a.low < 0 || b.low < 0);
    return (is_huge || a.low < b.high ? outcomes_of(CMP_LT) : 0) |
           (may_be_equal ? outcomes_of(CMP_EQ) : 0) |
           (is_huge || a.high > b.low ? outcomes_of(CMP_GT) : 0);
}

static Interval evaluate_select(Scalars *scalars, const Stmt *def, Interval a, Interval b) {
    const Operand *choice = &def->operands[3];
    const Stmt *test =
        is_plain_register(choice) ? integer_comparison(scalars->ssa, choice->value) : NULL;
    unsigned possible = test ? outcomes_by_ranges(scalars, test) : 0;
    unsigned holding = test ? possible & outcomes_of(test->mnemonic->compare) : 0;
    if (!possible || (holding && holding != possible))
        return interval_join(a, b, def->mnemonic->type.bits);
    return (holding != 0) != ((choice->flags & NEGATED) != 0) ? a : b;
}

static Interval evaluate_binary(Scalars *scalars, const Stmt *def) {
    const Mnemonic *mnemonic = def->mnemonic;
    Type type = mnemonic->type;
    Type second = operand_type(mnemonic, 2);
    Interval a = range_at(scalars, &def->operands[1], def, type.bits);
    Interval b = range_at(scalars, &def->operands[2], def, second.bits);
    int64_t folded;
    if (!a.stride && !b.stride && fold(mnemonic, (int64_t[]){a.low, b.low}, 2, &folded))
        return interval_of(folded);
    switch (mnemonic->opcode) {
    case OP_AND:
        return interval_and(a, b, type.bits);
    case OP_OR:
    case OP_XOR:
        return interval_or(a, b, type.bits);
    case OP_SELP:
        return evaluate_select(scalars, def, a, b);
    default:
        return evaluate_numeric(mnemonic->opcode, type, interval_as(a, type),
                                interval_as(b, second));
    }
}

static bool is_remainder(Scalars *scalars, const Stmt *def, unsigned bits, Modulo *modulo) {
    if (def->mnemonic->type.bits != bits || !as_modulo(scalars->ssa, def, modulo))
        return false;
    Interval whole = read_as(scalars, def, modulo->whole, (Type){CLASS_UNSIGNED, (uint8_t)bits});
    return modulo->most == UINT64_MAX || (uint64_t)whole.high <= modulo->most;
}

static Interval evaluate(Scalars *scalars, const Stmt *def, unsigned bits) {
    enum { WIDEST_ACCESS_ALIGNMENT = 16 };
    const Mnemonic *mnemonic = def->mnemonic;
    Linear linear;
    int64_t length;
    Modulo modulo;
    if (is_remainder(scalars, def, bits, &modulo))
        return interval_between(0, (int64_t)(modulo.divisor - 1), 1);
    if (as_linear(def, &linear))
        return interval_add(
            addend_range(scalars, def, &linear, 0),
            linear.count > 1 ? addend_range(scalars, def, &linear, 1) : interval_of(0), bits);
    if (is_integer_op(def, OP_NOT, 2, 0) && mnemonic->type.bits == bits)
        return interval_add(interval_multiply(range_at(scalars, &def->operands[1], def, bits),
                                              interval_of(-1), bits),
                            interval_of(-1), bits);
    if (mnemonic->opcode <= OP_OTHER || mnemonic->effects.motion != MOTION_PURE ||
        mnemonic->type.bits != bits ||
        !is_integer_op(def, mnemonic->opcode, mnemonic->least_operands, MOD_TO))
        return interval_any(bits);
    if (mnemonic->opcode == OP_CVTA) {
        bool is_aligned = mnemonic->space <= SPACE_LOCAL;
        return interval_add(
            range_at(scalars, &def->operands[1], def, bits),
            multiples_of(is_aligned ? WINDOW_ALIGNMENT : WIDEST_ACCESS_ALIGNMENT, bits), bits);
    }
    if (MATCH(scalars->ssa, def, OP_BFE, ANYTHING, ANYTHING, CONSTANT(&length)) &&
        mnemonic->type.kind == CLASS_UNSIGNED && length >= 0 && length < 32)
        return interval_between(0, (int64_t)low_mask((unsigned)length), 1);
    return def->count > 2 ? evaluate_binary(scalars, def) : interval_any(bits);
}

/* A counter that rises from `first`, and goes round again only while it is below something. */
static Interval rising_counter(Scalars *scalars, ValueId id, Interval first, Interval all,
                               int64_t step) {
    const Value *phi = value_of(scalars->ssa, id);
    const Block *header = home_of(scalars->ssa, id);
    uint32_t back = 0;
    while (back < phi->input_count && header->preds[back] != header->loop->latch)
        back++;
    if (back == phi->input_count || step <= 0 || step > INT16_MAX)
        return all;
    for (const Fact *fact = facts_about(scalars, phi->inputs[back]); fact; fact = fact->next) {
        if (fact->loop != header->loop || (fact->compare != CMP_LT && fact->compare != CMP_LE))
            continue;
        Interval limit = other_range(scalars, fact, header);
        Interval start = interval_as(first, fact->type);
        if (limit.high < 0 || start.low < 0 || (limit.low < 0 && fact->type.kind != CLASS_SIGNED))
            continue;
        int64_t high = limit.high - (fact->compare == CMP_LT);
        high = high > start.high ? high : start.high;
        if (high <= interval_any(fact->type.bits).high - step &&
            interval_clip(&all, start.low, high))
            break;
    }
    return all;
}

Interval gain_range(const Scalars *scalars, const Loop *loop, int64_t step, unsigned bits) {
    uint32_t trips = scalars->trips[loop->id];
    return interval_multiply(trips ? interval_between(0, trips - 1, 1) : interval_any(bits),
                             interval_of(step), bits);
}

static Interval evaluate_merge(Scalars *scalars, ValueId id, unsigned bits) {
    const Value *merge = value_of(scalars->ssa, id);
    const Block *block = home_of(scalars->ssa, id);
    int64_t step;
    bool counts = induction_step(scalars->ssa, id, &step);
    Interval range = interval_any(bits);
    bool any = false;
    for (uint32_t i = 0; i < merge->input_count; i++) {
        if (counts && loop_contains(block->loop, block->preds[i]))
            continue;
        Interval input =
            range_in(scalars, merge->inputs[i], merge->kind == VALUE_PHI ? block->preds[i] : block);
        range = any ? interval_join(range, input, bits) : input;
        any = true;
    }
    if (!counts)
        return range;
    Interval all = interval_add(range, gain_range(scalars, block->loop, step, bits), bits);
    return scalars->trips[block->loop->id]
               ? all
               : rising_counter(scalars, id, range, interval_unbounded(all, bits), step);
}

static void compute_range(Scalars *scalars, ValueId id) {
    const Value *value = value_of(scalars->ssa, id);
    const Stmt *def = value->def;
    unsigned bits = width_of(scalars, id);
    Interval *range = &scalars->ranges[id];
    *range = interval_any(bits);
    if (!type_is_integer(value->reg->type) || value->reg->type.bits != bits || value->reg->pinned)
        return;
    if (is_merge(value))
        *range = evaluate_merge(scalars, id, bits);
    else if (def && is_opcode(def, OP_LD) && is_plain_access(def) &&
             type_is_integer(def->mnemonic->type))
        *range = interval_as(*range, def->mnemonic->type);
    else if (definition_of(scalars->ssa, id))
        *range = evaluate(scalars, def, bits);
}

bool as_sum(Scalars *scalars, const Stmt *def, Linear *linear) {
    if (!def || !MATCH(scalars->ssa, def, OP_OR, ANYTHING, ANYTHING))
        return as_linear(def, linear);
    const Operand *in = def->operands;
    Type type = def->mnemonic->type;
    *linear = (Linear){{{&in[1], .type = type}, {&in[2], .type = type}}, 2, type.bits};
    return type_is_integer(type) && in->reg->type.bits == type.bits &&
           intervals_disjoint(range_at(scalars, &in[1], def, type.bits),
                              range_at(scalars, &in[2], def, type.bits), type.bits);
}

bool cannot_wrap(Scalars *scalars, ValueId id, int64_t added, Type type, const Block *block) {
    Interval range = interval_as(range_in(scalars, id, block), type);
    Interval all = interval_as(interval_any(type.bits), type);
    return range.low + added >= all.low && range.high + added <= all.high;
}
