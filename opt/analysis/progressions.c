#include "opt/analysis/progressions.h"

/* MOST_START + MOST_STEP * MOST_TRIPS fits 31 bits. */
enum { MOST_START = 1 << 28, MOST_STEP = 1 << 10, MOST_TRIPS = 1 << 20, LONGEST_STEP_CHAIN = 64 };

typedef struct Progressions {
    Progression *of; /* by value */
    uint32_t *trips; /* by loop */
} Progressions;

static const Progression unknown = {0};

static Progression moved(Progression from, int64_t start, int64_t step) {
    if (!from.known || start < -MOST_START || start > MOST_START || step < -MOST_STEP ||
        step > MOST_STEP)
        return unknown;
    from.start = (int32_t)start;
    from.step = (int32_t)step;
    from.loop = step ? from.loop : NULL;
    return from;
}

static Progression read_in(const Pass *pass, ValueId id, const Block *block) {
    Progression value = pass->analyses.progressions->of[id];
    return value.loop && !loop_contains(value.loop, block) ? unknown : value;
}

static Progression read_operand(const Pass *pass, const Operand *operand, const Stmt *at) {
    Progression value = {.known = operand->kind == OPERAND_INTEGER};
    if (operand->kind == OPERAND_SYMBOL)
        value = (Progression){.known = true, .base = operand->symbol};
    else if (operand->kind == OPERAND_REGISTER && !operand->selector &&
             !(operand->flags & (IS_WRITTEN | MINUS)))
        value = read_in(pass, operand->value, block_of(pass->cfg, at));
    if (operand->number < -MOST_START || operand->number > MOST_START)
        return unknown;
    return moved(value, value.start + operand->number, value.step);
}

static Progression sum(Progression a, Progression b) {
    if (!b.known || (a.base && b.base) || (a.loop && b.loop && a.loop != b.loop))
        return unknown;
    Progression result = b.base ? b : a;
    result.known = a.known;
    result.loop = a.loop ? a.loop : b.loop;
    return moved(result, (int64_t)a.start + b.start, (int64_t)a.step + b.step);
}

static Progression scaled(Progression a, int64_t factor) {
    return a.base ? unknown : moved(a, a.start * factor, a.step * factor);
}

static bool is_number(Progression a) {
    return a.known && !a.base && !a.loop;
}

static Progression product(Progression a, Progression b) {
    return is_number(b) ? scaled(a, b.start) : is_number(a) ? scaled(b, a.start) : unknown;
}

static Progression widened(Progression a, Type from) {
    bool negative = a.start < 0 || a.step < 0;
    return a.base || from.bits < 32 || (negative && from.kind != CLASS_SIGNED) ? unknown : a;
}

/* `or` adds where it fills bits that are known to be zero. */
static Progression filled(Progression a, Progression b) {
    uint64_t varying = (a.base ? a.base->align : 0) | (uint32_t)a.step | MOST_START;
    bool adds = is_number(b) && b.start >= 0 && (uint64_t)b.start < lowest_bit(varying) &&
                !(a.start & b.start);
    return adds ? sum(a, b) : unknown;
}

static Progression converted(Progression a, const Mnemonic *cvta) {
    bool to_generic = !(cvta->modifiers & MOD_TO);
    if (!a.base || a.generic == to_generic)
        return unknown;
    a.generic = to_generic;
    return a;
}

static Progression evaluate(const Pass *pass, const Stmt *def) {
    const Mnemonic *mnemonic = def->mnemonic;
    if (def->count < 2 || def->count > 4 || mnemonic->type.bits < 32 ||
        mnemonic->opcode <= OP_OTHER ||
        !is_integer_op(def, mnemonic->opcode, def->count, MOD_LO | MOD_WIDE | MOD_TO))
        return unknown;
    Progression a = read_operand(pass, &def->operands[1], def);
    if (!a.known)
        return unknown;
    Progression b = def->count > 2 ? read_operand(pass, &def->operands[2], def) : unknown;
    if (mnemonic->modifiers & MOD_WIDE) {
        a = widened(a, mnemonic->type);
        b = widened(b, mnemonic->type);
    }
    switch (mnemonic->opcode) {
    case OP_MOV:
        return a;
    case OP_CVTA:
        return converted(a, mnemonic);
    case OP_ADD:
        return sum(a, b);
    case OP_SUB:
        return sum(a, scaled(b, -1));
    case OP_OR:
        return filled(a, b);
    case OP_MUL:
        return product(a, b);
    case OP_MAD:
        return def->count == 4 ? sum(product(a, b), read_operand(pass, &def->operands[3], def))
                               : unknown;
    case OP_SHL:
        return is_number(b) && b.start >= 0 && b.start < 28 ? scaled(a, (int64_t)1 << b.start)
                                                            : unknown;
    case OP_CVT:
        if (!type_is_integer(mnemonic->source_type) ||
            def->operands[0].reg->type.bits != mnemonic->type.bits)
            return unknown;
        return widened(a, mnemonic->source_type);
    default:
        return unknown;
    }
}

/* Whether `id` is `phi` plus a constant. */
static bool distance_from(const Pass *pass, ValueId id, ValueId phi, int64_t *distance) {
    unsigned bits = value_of(pass, phi)->reg->type.bits;
    uint64_t total = 0;
    for (int steps = 0; (id = strip_copies(pass, id)) != phi; steps++) {
        const Stmt *def = definition_of(pass, id);
        bool adds = def && is_integer_op(def, OP_ADD, 3, 0);
        int64_t constant;
        if (steps == LONGEST_STEP_CHAIN || !(adds || (def && is_integer_op(def, OP_SUB, 3, 0))) ||
            !is_plain_register(&def->operands[1]) ||
            !constant_of(pass, &def->operands[2], bits, &constant))
            return false;
        total += adds ? (uint64_t)constant : -(uint64_t)constant;
        id = def->operands[1].value;
    }
    *distance = sign_extend(total, bits);
    return true;
}

bool induction_step(const Pass *pass, ValueId phi, int64_t *step) {
    const Value *value = value_of(pass, phi);
    const Block *header = &pass->cfg->blocks[value->block];
    if (value->kind != VALUE_PHI || !header->loop || header->loop->header != header ||
        !type_is_integer(value->reg->type))
        return false;
    bool found = false;
    for (uint32_t i = 0; i < value->input_count; i++) {
        int64_t distance;
        if (!loop_contains(header->loop, header->preds[i]))
            continue;
        if (!distance_from(pass, value->inputs[i], phi, &distance) || (found && distance != *step))
            return false;
        *step = distance;
        found = true;
    }
    return found;
}

static bool same_progression(Progression a, Progression b) {
    return a.known && b.known && a.base == b.base && a.generic == b.generic && a.loop == b.loop &&
           a.start == b.start && a.step == b.step;
}

static Progression evaluate_phi(const Pass *pass, ValueId id) {
    const Value *phi = value_of(pass, id);
    const Block *block = &pass->cfg->blocks[phi->block];
    int64_t step = 0;
    bool counts = induction_step(pass, id, &step);
    Progression first = unknown;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        if (counts && loop_contains(block->loop, block->preds[i]))
            continue;
        Progression input = read_in(pass, phi->inputs[i], block);
        if (!input.known || input.loop || (first.known && !same_progression(first, input)))
            return unknown;
        first = input;
    }
    first.loop = block->loop;
    return moved(first, first.start, step);
}

/* The first i at which `gap + step * i`, compared with 0, is false; negative if there is none. */
static int64_t first_failure(Compare compare, int64_t gap, int64_t step) {
    if (compare == CMP_GT || compare == CMP_GE) {
        compare = compare_swapped(compare);
        gap = -gap;
        step = -step;
    }
    if (compare == CMP_EQ)
        return gap != 0 ? 0 : 1;
    if (compare == CMP_NE)
        return gap % step == 0 ? -gap / step : -1;
    gap -= compare == CMP_LE;
    return gap >= 0 ? 0 : step > 0 ? (-gap + step - 1) / step : -1;
}

static uint32_t count_trips(const Pass *pass, const Loop *loop) {
    const Block *exiting = loop->exiting;
    if (!exiting || !loop->latch || exiting->loop != loop || !dominates(exiting, loop->latch) ||
        exiting->succ_count != 2 || !is_opcode(exiting->terminator, OP_BRA))
        return 0;
    const Stmt *setp = integer_comparison(pass, guard_of(exiting->terminator)->value);
    if (!setp)
        return 0;
    Progression a = read_operand(pass, &setp->operands[1], setp);
    Progression b = read_operand(pass, &setp->operands[2], setp);
    Type type = setp->mnemonic->type;
    if (!a.known || !b.known || a.base != b.base || a.generic != b.generic || type.bits < 32 ||
        !a.loop == !b.loop || (a.loop ? a.loop : b.loop) != loop)
        return 0;
    const Block *inside = exiting->succs[!loop_contains(loop, exiting->succs[0])];
    Compare stays = setp->mnemonic->compare;
    if (!guard_value_on_edge(exiting, inside))
        stays = compare_inverted(stays, type);
    int64_t last = first_failure(stays, (int64_t)a.start - b.start, a.step - b.step);
    if (last < 0 || last >= MOST_TRIPS)
        return 0;
    /* Below zero an unsigned number wraps, and so may an address below its variable. */
    bool negative =
        a.start < 0 || b.start < 0 || a.start + a.step * last < 0 || b.start + b.step * last < 0;
    bool ordered = stays != CMP_EQ && stays != CMP_NE;
    return negative && ordered && (type.kind != CLASS_SIGNED || a.base) ? 0 : (uint32_t)last + 1;
}

static const Progressions *progressions(Pass *pass) {
    if (pass->analyses.progressions)
        return pass->analyses.progressions;
    Progressions *all = pass->analyses.progressions = NEW(pass->arena, Progressions);
    all->of = NEW_ARRAY(pass->arena, Progression, pass->ssa->count);
    all->trips = NEW_ARRAY(pass->arena, uint32_t, pass->cfg->loop_count);
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        const Stmt *def = definition_of(pass, id);
        if (def)
            all->of[id] = evaluate(pass, def);
        else if (value_of(pass, id)->kind == VALUE_PHI && value_of(pass, id)->reg->type.bits >= 32)
            all->of[id] = evaluate_phi(pass, id);
    }
    for (uint32_t i = 0; i < pass->cfg->loop_count; i++)
        all->trips[i] = count_trips(pass, pass->cfg->loops[i]);
    return all;
}

Progression progression_at(Pass *pass, const Operand *operand, const Stmt *at) {
    if (operand->kind == OPERAND_REGISTER)
        progressions(pass);
    return read_operand(pass, operand, at);
}

Progression progression_of(Pass *pass, ValueId id) {
    return progressions(pass)->of[id];
}

uint32_t trip_count(Pass *pass, const Loop *loop) {
    return progressions(pass)->trips[loop->id];
}

uint32_t times_run(Pass *pass, const Block *block) {
    const Loop *loop = block->loop;
    uint32_t trips = loop ? trip_count(pass, loop) : 0;
    if (!trips || !dominates(block, loop->latch))
        return 0;
    return dominates(block, loop->exiting) ? trips : trips - 1;
}
