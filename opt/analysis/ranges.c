#include "opt/analysis/ranges.h"

#include "opt/analysis/progressions.h"

enum { MOST_BOUNDS_A_VALUE = 16, DEEPEST_CONDITION = 4 };

/* `value compare other` holds in the blocks that `from` dominates, or else on one back edge. */
typedef struct Bound {
    const Block *from;
    const Block *latch;
    const Operand *other;
    Compare compare;
    Type type;
    uint32_t count; /* with those after it */
    const struct Bound *next;
} Bound;

typedef struct Ranges {
    Interval *of;         /* by value */
    const Bound **bounds; /* by value */
    ValueId done;         /* the values before this one have their ranges */
} Ranges;

static unsigned width_of(const Pass *pass, ValueId id) {
    unsigned bits = value_of(pass, id)->reg->type.bits;
    return bits < 8 || bits > 64 ? 64 : bits;
}

static void add_bound(Pass *pass, const Operand *operand, Bound bound) {
    if (!is_plain_register(operand))
        return;
    const Bound **first = &pass->analyses.ranges->bounds[strip_copies(pass, operand->value)];
    bound.next = *first;
    bound.count = *first ? (*first)->count + 1 : 1;
    if (bound.count <= MOST_BOUNDS_A_VALUE)
        *first = arena_copy(pass->arena, &bound, sizeof bound);
}

static void assume(Pass *pass, const Operand *predicate, bool holds, Bound where, int depth) {
    if (!is_plain_register(predicate) || depth > DEEPEST_CONDITION)
        return;
    const Stmt *def = integer_comparison(pass, predicate->value);
    if (def) {
        where.type = def->mnemonic->type;
        where.compare =
            holds ? def->mnemonic->compare : compare_inverted(def->mnemonic->compare, where.type);
        where.other = &def->operands[2];
        add_bound(pass, &def->operands[1], where);
        where.compare = compare_swapped(where.compare);
        where.other = &def->operands[1];
        add_bound(pass, &def->operands[2], where);
        return;
    }
    def = definition_of(pass, predicate->value);
    if (!def || !(is_opcode(def, holds ? OP_AND : OP_OR) || is_opcode(def, OP_NOT)))
        return;
    for (uint32_t i = 1; i < def->count; i++) {
        bool flipped = is_opcode(def, OP_NOT) != ((def->operands[i].flags & NEGATED) != 0);
        assume(pass, &def->operands[i], holds != flipped, where, depth + 1);
    }
}

static bool is_only_way_in(const Block *from, const Block *to) {
    for (uint32_t i = 0; i < to->pred_count; i++)
        if (to->preds[i] != from && !dominates(to, to->preds[i]))
            return false;
    return !dominates(to, from);
}

static void collect_bounds(Pass *pass) {
    for (uint32_t i = 0; i < pass->cfg->reachable; i++) {
        const Block *block = pass->cfg->order[i];
        const Stmt *last = block->terminator;
        if (!last || !last->guarded || is_opcode(last, OP_BRX) ||
            (is_opcode(last, OP_BRA) && block->succ_count != 2))
            continue;
        for (uint32_t s = 0; s < block->succ_count; s++) {
            const Block *to = block->succs[s];
            bool holds = is_opcode(last, OP_BRA) ? guard_value_on_edge(block, to)
                                                 : (guard_of(last)->flags & NEGATED) != 0;
            if (to->dominator == block && is_only_way_in(block, to))
                assume(pass, guard_of(last), holds, (Bound){.from = to}, 0);
            else if (to->loop && to->loop->header == to && to->loop->latch == block)
                assume(pass, guard_of(last), holds, (Bound){.latch = block}, 0);
        }
    }
}

static Interval special_range(const Pass *pass, const Special *special, unsigned bits) {
    const Function *function = pass->function;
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

static Interval settled_range(const Pass *pass, ValueId id) {
    const Ranges *ranges = pass->analyses.ranges;
    return id < ranges->done ? ranges->of[id] : interval_any(width_of(pass, id));
}

/* Without regard to any bound, so that bounds never chase each other. */
static Interval other_range(const Pass *pass, const Bound *bound) {
    Interval range = interval_any(bound->type.bits);
    if (bound->other->kind == OPERAND_INTEGER)
        range = interval_of(bound->other->number);
    else if (is_plain_register(bound->other))
        range = settled_range(pass, bound->other->value);
    return interval_as(range, bound->type);
}

static Interval apply_bound(const Pass *pass, Interval range, const Bound *bound) {
    Interval other = other_range(pass, bound);
    Interval own = interval_as(range, bound->type);
    bool is_unsigned = bound->type.kind != CLASS_SIGNED;
    bool below = bound->compare == CMP_LT || bound->compare == CMP_LE || bound->compare == CMP_EQ;
    bool above = bound->compare == CMP_GT || bound->compare == CMP_GE || bound->compare == CMP_EQ;
    if ((!below && !above) || (is_unsigned && (other.low < 0 || (own.low < 0 && !below))))
        return range;
    int64_t low = is_unsigned ? 0 : INT64_MIN;
    int64_t high = INT64_MAX;
    if (below)
        high = other.high - (bound->compare == CMP_LT && other.high > INT64_MIN);
    if (above)
        low = other.low + (bound->compare == CMP_GT && other.low < INT64_MAX);
    if (!interval_clip(&own, low, high))
        return range;
    return (uint64_t)own.high - (uint64_t)own.low <= (uint64_t)range.high - (uint64_t)range.low
               ? own
               : range;
}

static Interval bounded_range(const Pass *pass, ValueId id, const Block *block) {
    Interval range = settled_range(pass, id);
    for (const Bound *bound = pass->analyses.ranges->bounds[strip_copies(pass, id)]; bound;
         bound = bound->next)
        if (bound->from && dominates(bound->from, block) && bound->type.bits == width_of(pass, id))
            range = apply_bound(pass, range, bound);
    return range;
}

static Interval read_operand(const Pass *pass, const Operand *operand, const Stmt *at,
                             unsigned bits) {
    Interval base = interval_any(bits);
    if (operand->kind == OPERAND_INTEGER)
        return interval_of(sign_extend((uint64_t)operand->number, bits));
    if (operand->kind == OPERAND_SPECIAL)
        base = special_range(pass, operand->special, bits);
    else if (operand->kind == OPERAND_REGISTER && operand->value && !operand->selector &&
             !(operand->flags & (IS_WRITTEN | MINUS)) && operand->reg->type.bits >= bits)
        base = bounded_range(pass, operand->value, block_of(pass->cfg, at));
    return interval_add(base, interval_of(operand->number), bits);
}

static Interval read_as(const Pass *pass, const Stmt *stmt, uint32_t index, Type type) {
    return interval_as(read_operand(pass, &stmt->operands[index], stmt, type.bits), type);
}

static Interval multiply(const Pass *pass, const Stmt *stmt) {
    Type type = stmt->mnemonic->type;
    if (stmt->mnemonic->modifiers & MOD_WIDE)
        return interval_multiply(read_as(pass, stmt, 1, type), read_as(pass, stmt, 2, type),
                                 type.bits < 64 ? 2U * type.bits : 64);
    return interval_multiply(read_operand(pass, &stmt->operands[1], stmt, type.bits),
                             read_operand(pass, &stmt->operands[2], stmt, type.bits), type.bits);
}

/* The operations that read their two operands as numbers of the instruction's type. */
static Interval evaluate_numeric(const Pass *pass, const Stmt *def) {
    Type type = def->mnemonic->type;
    Opcode opcode = def->mnemonic->opcode;
    Interval a = read_as(pass, def, 1, type);
    Interval b = read_as(pass, def, 2, opcode == OP_SHR ? (Type){CLASS_UNSIGNED, 32} : type);
    bool huge = type.kind != CLASS_SIGNED && a.low < 0;
    if (opcode == OP_REM && b.low > 0 && (a.low >= 0 || huge))
        return interval_between(0, b.high - 1, 1);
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
    if (opcode == OP_DIV && b.low > 0 && a.low >= 0)
        return interval_between(a.low / b.high, a.high / b.low, 1);
    return interval_any(type.bits);
}

static Interval evaluate_binary(const Pass *pass, const Stmt *def) {
    unsigned bits = def->mnemonic->type.bits;
    Interval a = read_operand(pass, &def->operands[1], def, bits);
    Interval b = read_operand(pass, &def->operands[2], def, is_opcode(def, OP_SHL) ? 32 : bits);
    switch (def->mnemonic->opcode) {
    case OP_ADD:
        return interval_add(a, b, bits);
    case OP_SUB:
        return interval_add(a, interval_multiply(b, interval_of(-1), bits), bits);
    case OP_AND:
        return interval_and(a, b, bits);
    case OP_OR:
        return interval_or(a, b, bits);
    case OP_SELP:
        return interval_join(a, b, bits);
    case OP_SHL:
        if (b.stride || b.low < 0 || b.low >= bits || b.low > 62)
            return interval_any(bits);
        return interval_multiply(a, interval_of((int64_t)1 << b.low), bits);
    default:
        return evaluate_numeric(pass, def);
    }
}

static Interval evaluate(const Pass *pass, const Stmt *def, unsigned bits) {
    const Mnemonic *mnemonic = def->mnemonic;
    Type type = mnemonic->type;
    if (def->count < 2 || !is_integer_op(def, mnemonic->opcode, def->count, MOD_LO | MOD_WIDE))
        return interval_any(bits);
    int64_t length;
    switch (mnemonic->opcode) {
    case OP_MOV:
        return read_operand(pass, &def->operands[1], def, bits);
    case OP_CVT:
        if (!type_is_integer(mnemonic->source_type) || mnemonic->source_type.bits > 64)
            return interval_any(bits);
        return interval_as(read_as(pass, def, 1, mnemonic->source_type), type);
    case OP_MUL:
        return def->count == 3 ? multiply(pass, def) : interval_any(bits);
    case OP_MAD:
        if (def->count != 4)
            return interval_any(bits);
        return interval_add(multiply(pass, def), read_operand(pass, &def->operands[3], def, bits),
                            bits);
    case OP_BFE:
        if (def->count == 4 && type.kind == CLASS_UNSIGNED &&
            constant_of(pass, &def->operands[3], 32, &length) && length >= 0 && length < 32)
            return interval_between(0, (int64_t)low_mask((unsigned)length), 1);
        return interval_any(bits);
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_SELP:
    case OP_SHL:
    case OP_SHR:
    case OP_MIN:
    case OP_MAX:
    case OP_DIV:
    case OP_REM:
        return def->count > 2 ? evaluate_binary(pass, def) : interval_any(bits);
    default:
        return interval_any(bits);
    }
}

/* A counter that rises from `first`, and goes round again only while it is below something. */
static Interval rising_counter(const Pass *pass, const Value *phi, Interval first, Interval all,
                               int64_t step) {
    const Block *header = &pass->cfg->blocks[phi->block];
    uint32_t back = 0;
    while (back < phi->input_count && header->preds[back] != header->loop->latch)
        back++;
    if (back == phi->input_count || step <= 0 || step > INT16_MAX)
        return all;
    for (const Bound *bound = pass->analyses.ranges->bounds[strip_copies(pass, phi->inputs[back])];
         bound; bound = bound->next) {
        if (bound->latch != header->loop->latch ||
            (bound->compare != CMP_LT && bound->compare != CMP_LE))
            continue;
        Interval limit = other_range(pass, bound);
        Interval start = interval_as(first, bound->type);
        if (limit.high < 0 || start.low < 0 || (limit.low < 0 && bound->type.kind != CLASS_SIGNED))
            continue;
        int64_t high = limit.high - (bound->compare == CMP_LT);
        high = high > start.high ? high : start.high;
        if (high <= interval_any(bound->type.bits).high - step &&
            interval_clip(&all, start.low, high))
            break;
    }
    return all;
}

static Interval evaluate_merge(Pass *pass, ValueId id, unsigned bits) {
    const Value *merge = value_of(pass, id);
    const Block *block = &pass->cfg->blocks[merge->block];
    int64_t step = 0;
    bool counts = induction_step(pass, id, &step);
    Interval range = interval_any(bits);
    bool any = false;
    for (uint32_t i = 0; i < merge->input_count; i++) {
        if (counts && loop_contains(block->loop, block->preds[i]))
            continue;
        Interval input = bounded_range(pass, merge->inputs[i],
                                       merge->kind == VALUE_PHI ? block->preds[i] : block);
        range = any ? interval_join(range, input, bits) : input;
        any = true;
    }
    if (!counts)
        return range;
    uint32_t trips = trip_count(pass, block->loop);
    Interval iterations = trips ? interval_between(0, trips - 1, 1) : interval_any(bits);
    Interval all =
        interval_add(range, interval_multiply(iterations, interval_of(step), bits), bits);
    return trips ? all : rising_counter(pass, merge, range, interval_unbounded(all, bits), step);
}

static void build(Pass *pass) {
    if (pass->analyses.ranges)
        return;
    Ranges *ranges = pass->analyses.ranges = NEW(pass->arena, Ranges);
    ranges->of = NEW_ARRAY(pass->arena, Interval, pass->ssa->count);
    ranges->bounds = NEW_ARRAY(pass->arena, const Bound *, pass->ssa->count);
    collect_bounds(pass);
    for (ValueId id = 1; id < pass->ssa->count; ranges->done = ++id) {
        const Value *value = value_of(pass, id);
        const Stmt *def = definition_of(pass, id);
        unsigned bits = width_of(pass, id);
        ranges->of[id] = interval_any(bits);
        if (!type_is_integer(value->reg->type) || value->reg->type.bits != bits ||
            value->reg->pinned)
            continue;
        if (is_merge(value))
            ranges->of[id] = evaluate_merge(pass, id, bits);
        else if (value->def && is_opcode(value->def, OP_LD) && is_plain_access(value->def) &&
                 type_is_integer(value->def->mnemonic->type))
            ranges->of[id] = interval_as(interval_any(bits), value->def->mnemonic->type);
        else if (def)
            ranges->of[id] = evaluate(pass, def, bits);
    }
}

Interval range_at(Pass *pass, const Operand *operand, const Stmt *at, unsigned bits) {
    if (operand->kind == OPERAND_REGISTER)
        build(pass);
    return read_operand(pass, operand, at, bits);
}

Interval range_in(Pass *pass, ValueId id, const Block *block) {
    build(pass);
    return bounded_range(pass, id, block);
}

Interval product_range(Pass *pass, const Stmt *stmt) {
    build(pass);
    return multiply(pass, stmt);
}
