#include "opt/needs/countdowns.h"

#include "ir/comparisons.h"
#include "ir/limits.h"

/* `rest + (predicate == holds ? step : 0)` */
typedef struct Gain {
    ValueId rest, predicate;
    bool holds;
    const Operand *step;
} Gain;

static bool is_number(const Ssa *ssa, const Operand *operand, unsigned bits, int64_t number) {
    int64_t constant;
    return constant_of(ssa, operand, bits, &constant) && constant == number;
}

static ValueId source_of(const Ssa *ssa, const Operand *operand) {
    bool is_plain = is_plain_register(operand) && operand->value && !(operand->flags & NEGATED);
    return is_plain ? strip_copies(ssa, operand->value) : 0;
}

/* A `selp` of this width between something and 0; `rest` is left alone. */
static bool is_step_or_zero(const Ssa *ssa, ValueId id, unsigned bits, Gain *gain) {
    const Stmt *def = id ? definition_of(ssa, id) : NULL;
    if (!def || !is_integer_op(def, OP_SELP, 4, 0) || def->mnemonic->type.bits != bits)
        return false;
    gain->predicate = source_of(ssa, &def->operands[3]);
    gain->holds = is_number(ssa, &def->operands[2], bits, 0);
    gain->step = &def->operands[gain->holds ? 1 : 2];
    return gain->predicate && (gain->holds || is_number(ssa, &def->operands[1], bits, 0));
}

static bool as_gain(const Ssa *ssa, const Stmt *def, Gain *gain) {
    if (!def || !is_integer_op(def, OP_ADD, 3, 0) ||
        def->mnemonic->type.bits != def->operands->reg->type.bits)
        return false;
    for (uint32_t i = 2; i > 0; i--) {
        gain->rest = source_of(ssa, &def->operands[3 - i]);
        if (gain->rest &&
            is_step_or_zero(ssa, source_of(ssa, &def->operands[i]), def->mnemonic->type.bits, gain))
            return true;
    }
    return false;
}

/* Whether 0 fails the comparison, so that whatever passes it is something else. */
static bool excludes_zero(const Ssa *ssa, const Stmt *test, bool holds) {
    Type type = test->mnemonic->type;
    Compare compare =
        holds ? test->mnemonic->compare : compare_inverted(test->mnemonic->compare, type);
    return (compare == CMP_GT || compare == CMP_NE || compare == CMP_GE) &&
           is_number(ssa, &test->operands[2], type.bits, compare == CMP_GE);
}

bool as_tick(const Ssa *ssa, const Stmt *def, Tick *tick) {
    Gain gain;
    Gain clamp;
    if (!as_gain(ssa, def, &gain))
        return false;
    unsigned bits = def->mnemonic->type.bits;
    const Stmt *test = integer_comparison(ssa, gain.predicate);
    if (!test || test->mnemonic->type.bits != bits || !is_number(ssa, gain.step, bits, -1) ||
        !excludes_zero(ssa, test, gain.holds))
        return false;
    *tick = (Tick){gain.rest, gain.predicate, gain.holds};
    ValueId compared = source_of(ssa, &test->operands[1]);
    /* The first tick shares its comparison with `max(n, 0)`. */
    return compared == gain.rest ||
           (compared && is_step_or_zero(ssa, gain.rest, bits, &clamp) &&
            clamp.predicate == gain.predicate && clamp.holds == gain.holds &&
            source_of(ssa, clamp.step) == compared);
}

typedef struct Ticks {
    Tick items[LONGEST_CHAIN];
    uint32_t count;
} Ticks;

static ValueId way_round(const Ssa *ssa, ValueId phi, const Loop *loop) {
    return strip_copies(ssa, value_from(ssa, phi, loop->latch));
}

static bool find_ticks(const Ssa *ssa, ValueId phi, const Loop *loop, Ticks *ticks) {
    ticks->count = 0;
    for (ValueId id = way_round(ssa, phi, loop); id != phi; id = ticks->items[ticks->count++].left)
        if (ticks->count == LONGEST_CHAIN ||
            !as_tick(ssa, definition_of(ssa, id), &ticks->items[ticks->count]))
            return false;
    return ticks->count;
}

bool is_countdown(const Ssa *ssa, ValueId phi, const Loop *loop) {
    Ticks ticks;
    return find_ticks(ssa, phi, loop, &ticks);
}

/* The header's phi from which ticks lead to what the predicate compares, or 0. */
static ValueId countdown_behind(const Ssa *ssa, ValueId predicate, const Loop *loop) {
    const Stmt *test = integer_comparison(ssa, predicate);
    ValueId id = test ? source_of(ssa, &test->operands[1]) : 0;
    Tick tick;
    for (int steps = 0; id && steps < LONGEST_CHAIN && as_tick(ssa, definition_of(ssa, id), &tick);
         steps++)
        id = tick.left;
    return id && value_of(ssa, id)->kind == VALUE_PHI && home_of(ssa, id) == loop->header ? id : 0;
}

static bool are_same_steps(const Ssa *ssa, const Operand *a, const Operand *b) {
    return a->kind == OPERAND_INTEGER ? b->kind == OPERAND_INTEGER && a->number == b->number
                                      : source_of(ssa, a) == source_of(ssa, b);
}

static bool is_fixed_step(const Ssa *ssa, const Operand *step, const Loop *loop) {
    return step->kind == OPERAND_INTEGER ||
           (source_of(ssa, step) && !loop_contains(loop, home_of(ssa, step->value)));
}

/* Both chains are walked backwards, so no tick serves two gains. */
bool as_follower(const Ssa *ssa, ValueId phi, const Loop *loop, Follower *follower) {
    Gain gain;
    Ticks ticks;
    ValueId id = way_round(ssa, phi, loop);
    if (!as_gain(ssa, definition_of(ssa, id), &gain) || !is_fixed_step(ssa, gain.step, loop))
        return false;
    *follower = (Follower){countdown_behind(ssa, gain.predicate, loop), gain.step};
    if (!follower->countdown || !find_ticks(ssa, follower->countdown, loop, &ticks))
        return false;
    for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count && id != phi; tick++) {
        if (!as_gain(ssa, definition_of(ssa, id), &gain) ||
            !are_same_steps(ssa, follower->step, gain.step))
            return false;
        id = gain.predicate == tick->predicate && gain.holds == tick->holds ? gain.rest : id;
    }
    return id == phi;
}
