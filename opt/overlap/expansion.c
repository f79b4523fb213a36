/* The recursion is as deep as LONGEST_CHAIN, and as wide as Survey.steps_left. */
#include "opt/overlap/expansion.h"

#include "ir/comparisons.h"
#include "ir/names.h"
#include "opt/needs/roles.h"

enum { QUOTIENT_RANK = 1, BLOCK_RANK, THREAD_RANK, FIRST_VALUE_RANK };
enum { WIDEST_TIGHT_RANGE = 1 << 12 };

/* A loop's phi, while its gain is being worked out. */
typedef struct Unknown {
    ValueId phi;
    AtomId atom;
    const struct Unknown *outer;
} Unknown;

typedef struct Expansion {
    Survey *survey;
    ObligationList *obligations;
    const Unknown *unknown;
} Expansion;

static Poly expand_value(Expansion at, ValueId id);

static const Ssa *ssa_of(Expansion at) {
    return at.survey->pass->ssa;
}

static Interval range_of_type(Type type) {
    Interval all = interval_as(interval_any(type.bits), type);
    return type.kind != CLASS_SIGNED && type.bits == 64 ? interval_between(0, INT64_MAX, 1) : all;
}

static Poly obliged(Expansion at, Poly poly, Interval range) {
    PUSH(at.survey->pass->scratch, *at.obligations, (Obligation){poly, range.low, range.high});
    return poly;
}

static bool is_fixed(const Survey *survey, ValueId id) {
    if (survey->loop)
        return !loop_contains(survey->loop, home_of(survey->pass->ssa, id)) &&
               !value_of(survey->pass->ssa, id)->reg->symbol->scope &&
               !value_of(survey->pass->ssa, id)->reg->symbol->shadowed;
    ValueRole role = roles_of(survey->pass)[id];
    return role.depth && !role.differs_by_block;
}

static bool has_variable(const Survey *survey, const Poly *poly, AtomKind least) {
    EACH_MONOMIAL(term, poly)
    EACH_ATOM(atom, term)
    if (survey->atoms[atom]->kind >= least)
        return true;
    return !poly->is_valid;
}

/* What bounds a variable is a size. No pointer may, since bounds must fit 32 bits. */
static bool note_sizes(Survey *survey, const Poly *poly) {
    EACH_MONOMIAL(term, poly)
    EACH_ATOM(id, term) {
        Atom *atom = survey->atoms[id];
        if (atom->is_wide && roles_of(survey->pass)[atom->value].may_point)
            return false;
        atom->is_size = true;
    }
    return poly->is_valid;
}

/* Its range is taken from its type alone, as any other might rest on a branch below the test. */
static Poly fixed_value(Survey *survey, ValueId id) {
    Sum sum = sum_of(scalars_of(survey->pass), id);
    unsigned bits = value_of(survey->pass->ssa, id)->reg->type.bits;
    if (!sum.terms)
        return poly_constant(sum.constant);
    /* Two sums may be equal only below a branch, and the entry is above all. */
    const void *key = survey->loop || roles_of(survey->pass)[id].depth == 1
                          ? (const void *)((const char *)sum.terms + (bits == 64))
                          : value_of(survey->pass->ssa, id);
    AtomId atom = find_atom(survey, ATOM_FIXED, key);
    if (!atom)
        atom = add_atom(survey, &(Atom){ATOM_FIXED, key, .low = INT32_MIN, INT32_MAX, id,
                                        sum.constant, .is_wide = bits == 64});
    return atom
               ? poly_plus(poly_atom(atom), sign_extend((uint64_t)sum.constant -
                                                            (uint64_t)survey->atoms[atom]->constant,
                                                        bits))
               : INVALID_POLY;
}

static Poly ranged(Survey *survey, const void *key, uint32_t rank, int64_t high, Poly limit) {
    AtomId atom = find_atom(survey, ATOM_RANGED, key);
    return poly_of_atom(
        atom ? atom
             : add_atom(survey,
                        &(Atom){ATOM_RANGED, key, rank, .high = high, .scale = poly_constant(1),
                                limit, is_constant(&limit) && high > WIDEST_TIGHT_RANGE}));
}

static Poly expand_special(Survey *survey, const Special *special) {
    bool is_thread = strncmp(special->name, "%tid.", strlen("%tid.")) == 0;
    bool is_block = strncmp(special->name, "%ctaid.", strlen("%ctaid.")) == 0;
    if (!special->max)
        return INVALID_POLY;
    if (special->spread == SAME_FOR_LAUNCH || survey->loop) {
        AtomId atom = find_atom(survey, ATOM_FIXED, special);
        Atom fixed = {ATOM_FIXED, special, .low = special->spread == SAME_FOR_LAUNCH,
                      (int64_t)special->max, .special = special};
        return poly_of_atom(atom ? atom : add_atom(survey, &fixed));
    }
    const char *size = SPELL("%%n%s", special->name + 1);
    Poly limit = is_thread || is_block
                     ? poly_plus(expand_special(survey, special_named(size, strlen(size))), -1)
                     : poly_constant((int64_t)special->max);
    return ranged(survey, special, is_block ? BLOCK_RANK : THREAD_RANK, (int64_t)special->max,
                  limit);
}

static Poly expand_operand(Expansion at, const Operand *operand, unsigned bits) {
    if (operand->kind == OPERAND_INTEGER)
        return poly_constant(sign_extend((uint64_t)operand->number, bits));
    if (operand->selector || (operand->flags & MINUS))
        return INVALID_POLY;
    Poly base = operand->kind == OPERAND_SPECIAL ? expand_special(at.survey, operand->special)
                : operand->kind == OPERAND_REGISTER && operand->value
                    ? expand_value(at, operand->value)
                    : INVALID_POLY;
    return poly_plus(base, operand->number);
}

static Poly expand_as(Expansion at, const Operand *operand, Type type, unsigned bits) {
    Poly poly = expand_operand(at, operand, type.bits);
    return type.bits < bits ? obliged(at, poly, range_of_type(type)) : poly;
}

static Poly expand_sum(Expansion at, const Linear *linear) {
    Poly sum = poly_constant(0);
    for (const Addend *addend = linear->addends; addend < linear->addends + linear->count;
         addend++) {
        int64_t count = 0;
        if (addend->type.bits < 32 ||
            (addend->is_shifted &&
             (!constant_of(ssa_of(at), addend->factor, 32, &count) || count < 0 || count > 31)))
            return INVALID_POLY;
        Poly term = expand_as(at, addend->operand, addend->type, linear->bits);
        if (addend->factor && !addend->is_shifted && term.is_valid)
            term = poly_product(term, expand_as(at, addend->factor, addend->type, linear->bits));
        sum = poly_add(sum, term, addend->is_negated ? -1 : (int64_t)1 << count);
    }
    return sum;
}

/* An unrolled loop runs `n & ~3` times and its rest `n & 3`, which add up once both are written
 * with `n / 4`. */
static Poly expand_mask(Expansion at, const Stmt *def) {
    Survey *survey = at.survey;
    Operand *whole;
    int64_t mask;
    if (!MATCH(ssa_of(at), def, OP_AND, REGISTER(&whole), CONSTANT(&mask)) ||
        !is_fixed(survey, whole->value) || def->mnemonic->type.bits < 32)
        return INVALID_POLY;
    bool keeps_low = mask > 0 && mask < MOST_STEP && (mask & 1);
    int64_t scale = keeps_low ? mask + 1 : (~mask & INT32_MAX) + 1;
    Poly n = expand_value(at, whole->value);
    if (scale > MOST_STEP || !has_one_bit_at_most((uint64_t)scale) ||
        has_variable(survey, &n, ATOM_QUOTIENT) || !note_sizes(survey, &n))
        return INVALID_POLY;
    AtomId atom = (AtomId)survey->atom_count;
    while (atom && (survey->atoms[atom]->kind != ATOM_QUOTIENT ||
                    constant_part(&survey->atoms[atom]->scale) != scale ||
                    !polys_equal(&survey->atoms[atom]->limit, &n)))
        atom--;
    if (!atom)
        atom =
            add_atom(survey, &(Atom){ATOM_QUOTIENT, .rank = QUOTIENT_RANK,
                                     .high = INT32_MAX / scale, .scale = poly_constant(scale), n});
    obliged(at, n, interval_between(0, INT32_MAX, 1));
    return poly_add(keeps_low ? n : poly_constant(0), poly_of_atom(atom),
                    keeps_low ? -scale : scale);
}

/* `counted` is `first + step * iteration`, and the loop goes on while it compares so with `end`. */
static void limit_by_counter(Expansion at, AtomId id, Poly counted, Compare stays, Poly end,
                             Type type) {
    Atom *iteration = at.survey->atoms[id];
    Poly first;
    Poly step = poly_coefficient(&counted, id, &first);
    int64_t sign = constant_part(&step) < 0 ? -1 : 1;
    stays = sign > 0 ? stays : compare_swapped(stays);
    if (step.count != 1 || step.terms->coefficient * sign < 0 ||
        has_variable(at.survey, &step, ATOM_QUOTIENT) || poly_has(&end, id) ||
        (stays == CMP_NE ? !is_constant(&step) : stays != CMP_LT && stays != CMP_LE))
        return;
    Poly gap = poly_add(poly_constant(0), poly_add(end, first, -1), sign);
    iteration->scale = poly_add(poly_constant(0), step, sign);
    iteration->must_divide = stays == CMP_NE;
    Poly limit =
        stays == CMP_NE ? gap : poly_plus(poly_add(gap, iteration->scale, 1), -(stays == CMP_LT));
    if (!note_sizes(at.survey, &limit) || !note_sizes(at.survey, &step) ||
        (stays != CMP_NE && !note_sizes(at.survey, &end)))
        return;
    Interval natural = interval_between(0, (int64_t)low_mask(type.bits - 1U), 1);
    iteration->limit = obliged(at, limit, natural);
    if (stays == CMP_NE)
        return;
    Interval range = range_of_type(type);
    obliged(at, iteration->scale, natural);
    obliged(at, first, range);
    obliged(at, end, range);
    obliged(at, poly_plus(poly_add(end, step, 1), stays == CMP_LT ? -sign : 0), range);
}

static void find_limit(Expansion at, const Loop *loop, AtomId id) {
    Atom *iteration = at.survey->atoms[id];
    const Block *exiting = loop->exiting ? loop->exiting : loop->latch;
    const Stmt *branch = exiting->terminator;
    const Stmt *test = branch && is_opcode(branch, OP_BRA) && exiting->succ_count == 2
                           ? integer_comparison(ssa_of(at), guard_of(branch)->value)
                           : NULL;
    const Block *inside = test ? exiting->succs[!loop_contains(loop, exiting->succs[0])] : NULL;
    if (!test || exiting->loop != loop || !dominates(exiting, loop->latch) ||
        test->mnemonic->type.bits < 32 ||
        loop_contains(loop, exiting->succs[inside == exiting->succs[0]]))
        return;
    Type type = test->mnemonic->type;
    Compare stays = test->mnemonic->compare;
    stays = guard_value_on_edge(exiting, inside) ? stays : compare_inverted(stays, type);
    ObligationList made = {0};
    at = (Expansion){at.survey, &made};
    Poly left = expand_operand(at, &test->operands[1], type.bits);
    Poly right = expand_operand(at, &test->operands[2], type.bits);
    /* What widens the counter would need the very limit that is being found. */
    EACH_OF (obligation, made)
        if (poly_has(&obligation->poly, id))
            return;
    if (poly_has(&left, id))
        limit_by_counter(at, id, left, stays, right, type);
    else
        limit_by_counter(at, id, right, compare_swapped(stays), left, type);
    iteration->obligations = made;
    /* All else that the comparison reads must stay as it is while the loop runs. */
    EACH_MONOMIAL(term, &iteration->limit)
    EACH_ATOM(atom, term)
    if (at.survey->atoms[atom]->rank > FIRST_VALUE_RANK &&
        loop_contains(loop, home_of(ssa_of(at), at.survey->atoms[atom]->rank - FIRST_VALUE_RANK)))
        iteration->limit.is_valid = false;
}

static Poly expand_iteration(Expansion at, const Loop *loop) {
    AtomId id = find_atom(at.survey, ATOM_ITERATION, loop);
    if (id)
        return poly_atom(id);
    uint32_t trips = trip_count(scalars_of(at.survey->pass), loop);
    id = add_atom(at.survey, &(Atom){ATOM_ITERATION, loop,
                                     FIRST_VALUE_RANK + ssa_of(at)->first_phi[loop->header->id],
                                     .high = INT64_MAX, .scale = poly_constant(1),
                                     trips ? poly_constant(trips - 1) : INVALID_POLY});
    if (id && !trips) {
        at.survey->atoms[id]->context = context_of(at.survey, loop->header);
        find_limit(at, loop, id);
    }
    return poly_of_atom(id);
}

static Poly expand_counter(Expansion at, ValueId id, const Loop *loop) {
    const Value *phi = value_of(ssa_of(at), id);
    const Block *header = loop->header;
    if (!loop->latch || header->pred_count != 2)
        return INVALID_POLY;
    AtomId atom = find_atom(at.survey, ATOM_CHOICE, phi);
    Unknown unknown = {
        id, atom ? atom : add_atom(at.survey, &(Atom){ATOM_CHOICE, phi, FIRST_VALUE_RANK + id}),
        at.unknown};
    uint32_t round = header->preds[1] == loop->latch;
    Expansion inside = {at.survey, at.obligations, &unknown};
    uint32_t obliged_before = at.obligations->count;
    Poly step = poly_add(expand_value(inside, phi->inputs[round]), poly_of_atom(unknown.atom), -1);
    bool is_steady = !has_variable(at.survey, &step, ATOM_QUOTIENT);
    for (uint32_t i = obliged_before; i < at.obligations->count; i++)
        is_steady &= !has_variable(at.survey, &at.obligations->items[i].poly, ATOM_QUOTIENT);
    return is_steady ? poly_add(expand_value(at, phi->inputs[!round]),
                                poly_product(step, expand_iteration(at, loop)), 1)
                     : INVALID_POLY;
}

static Poly expand_choice(Expansion at, ValueId id) {
    const Value *phi = value_of(ssa_of(at), id);
    Atom choice = {ATOM_CHOICE, phi, FIRST_VALUE_RANK + id, INT64_MIN, INT64_MAX};
    if (phi->input_count > MOST_WAYS || at.unknown)
        return INVALID_POLY;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        Poly way = expand_value(at, phi->inputs[i]);
        if (!way.is_valid)
            return way;
        PUSH(at.survey->pass->scratch, choice.ways, way);
    }
    AtomId atom = find_atom(at.survey, ATOM_CHOICE, phi);
    /* A search that had more depth left saw further, and its ways rest on other obligations. */
    for (uint32_t i = 0; atom && i < choice.ways.count; i++)
        if (!polys_equal(&at.survey->atoms[atom]->ways.items[i], &choice.ways.items[i]))
            return INVALID_POLY;
    return poly_of_atom(atom ? atom : add_atom(at.survey, &choice));
}

static Poly look_into(Expansion at, ValueId id) {
    const Stmt *def = definition_of(ssa_of(at), id);
    const Block *home = home_of(ssa_of(at), id);
    Linear linear;
    if (value_of(ssa_of(at), id)->kind == VALUE_PHI)
        return is_header(home) ? expand_counter(at, id, home->loop) : expand_choice(at, id);
    if (def && is_integer_op(def, OP_CVTA, 2, MOD_TO) && def->mnemonic->space == SPACE_GLOBAL)
        return expand_operand(at, &def->operands[1], 64);
    if (as_sum(scalars_of(at.survey->pass), def, &linear))
        return expand_sum(at, &linear);
    return def && !at.survey->loop ? expand_mask(at, def) : INVALID_POLY;
}

static Poly expand_value(Expansion at, ValueId id) {
    Survey *survey = at.survey;
    const Value *value = value_of(ssa_of(at), id);
    Type type = value->reg->type;
    for (const Unknown *unknown = at.unknown; unknown; unknown = unknown->outer)
        if (unknown->phi == id)
            return poly_of_atom(unknown->atom);
    if (!type_is_integer(type) || type.bits < 32 || type.bits > 64 || --survey->steps_left < 0 ||
        survey->depth == LONGEST_CHAIN || value->kind == VALUE_UNDEFINED)
        return INVALID_POLY;
    /* Before a loop, the registers that it reads hold their values; earlier ones may not. */
    if (survey->loop && !loop_contains(survey->loop, home_of(ssa_of(at), id)))
        return is_fixed(survey, id) ? fixed_value(survey, id) : INVALID_POLY;
    uint32_t obliged_before = at.obligations->count;
    survey->depth++;
    Poly poly = look_into(at, id);
    survey->depth--;
    if (poly.is_valid)
        return poly;
    at.obligations->count = obliged_before;
    if (is_fixed(survey, id))
        return fixed_value(survey, id);
    Interval range =
        interval_as(own_range(scalars_of(survey->pass), id), (Type){CLASS_SIGNED, type.bits});
    if (range.low < INT32_MIN || range.high > UINT32_MAX)
        return INVALID_POLY;
    return poly_plus(ranged(survey, value, FIRST_VALUE_RANK + id, range.high - range.low,
                            poly_constant(range.high - range.low)),
                     range.low);
}

Poly expand(Survey *survey, const Operand *operand, ObligationList *obligations) {
    return expand_operand((Expansion){survey, obligations}, operand, 64);
}

/* lesser + gap <= greater */
static void add_order(Survey *survey, Context *context, const Operand *lesser,
                      const Operand *greater, int64_t gap, Type type) {
    const Stmt *def =
        is_plain_register(lesser) ? definition_of(survey->pass->ssa, lesser->value) : NULL;
    if (def && !survey->loop && is_integer_op(def, OP_MAX, 3, 0) &&
        def->mnemonic->type.kind == type.kind && --survey->steps_left > 0) {
        add_order(survey, context, &def->operands[1], greater, gap, type);
        add_order(survey, context, &def->operands[2], greater, gap, type);
        return;
    }
    Constraint constraint = {0};
    Expansion at = {survey, &constraint.obligations};
    Poly low = obliged(at, expand_operand(at, lesser, type.bits), range_of_type(type));
    Poly high = obliged(at, expand_operand(at, greater, type.bits), range_of_type(type));
    constraint.poly = poly_plus(poly_add(high, low, -1), -gap);
    if (note_sizes(survey, &low) && note_sizes(survey, &high) && constraint.poly.is_valid &&
        has_variable(survey, &constraint.poly, ATOM_RANGED))
        PUSH(survey->pass->scratch, context->constraints, constraint);
}

static void add_condition(Survey *survey, Context *context, const Operand *predicate, bool holds,
                          int depth) {
    const Ssa *ssa = survey->pass->ssa;
    if (!is_plain_register(predicate) || depth > DEEPEST_CONDITION ||
        (survey->loop && !loop_contains(survey->loop, home_of(ssa, predicate->value))))
        return;
    const Stmt *def = integer_comparison(ssa, predicate->value);
    if (def && def->mnemonic->compare > CMP_NE && def->mnemonic->type.bits >= 32 &&
        (!survey->loop || loop_contains(survey->loop, block_of(ssa->cfg, def)))) {
        Type type = def->mnemonic->type;
        Compare compare =
            holds ? def->mnemonic->compare : compare_inverted(def->mnemonic->compare, type);
        bool rises = compare <= CMP_LE;
        add_order(survey, context, &def->operands[rises ? 1 : 2], &def->operands[rises ? 2 : 1],
                  compare == CMP_LT || compare == CMP_GT, type);
    }
    def = definition_of(ssa, predicate->value);
    for (uint32_t i = 1;
         def && (is_opcode(def, holds ? OP_AND : OP_OR) || is_opcode(def, OP_NOT)) &&
         i < def->count;
         i++) {
        bool flipped = is_opcode(def, OP_NOT) != ((def->operands[i].flags & NEGATED) != 0);
        add_condition(survey, context, &def->operands[i], holds != flipped, depth + 1);
    }
}

const Context *context_of(Survey *survey, const Block *block) {
    Context *context = NEW(survey->pass->scratch, Context);
    for (int steps = 0; steps < FARTHEST_SCAN && block->dominator;
         steps++, block = block->dominator) {
        bool holds;
        const Operand *guard = guard_of_way_in(block, &holds);
        if (survey->loop && !loop_contains(survey->loop, block->dominator))
            break;
        if (guard && is_plain_register(guard) && is_fixed(survey, guard->value) &&
            context->guards.count < MOST_WAYS)
            PUSH(survey->pass->scratch, context->guards, (Guard){guard->value, holds});
        if (guard)
            add_condition(survey, context, guard, holds, 0);
    }
    return context;
}
