/* Sums and products are followed without regard to wrapping, since a Reach is a congruence. Every
 * other operation first has its inputs shown to be the very numbers: see `within`.
 *
 * The recursion is as deep as Proof.steps_left allows. */
#include "opt/needs/reach.h"

#include "ir/names.h"
#include "opt/needs/countdowns.h"
#include "opt/needs/idioms.h"
#include "opt/needs/roles.h"

#include <string.h>

/* Below this, a constant bound serves as well as one that the test would have to compute. */
enum { SMALL_RANGE = 1023 };

static Reach reach_in(Proof *proof, ValueId id, const Block *block);

static unsigned width_of(const Proof *proof, ValueId id) {
    return value_of(proof->pass->ssa, id)->reg->type.bits;
}

static int64_t signed_most(unsigned bits) {
    return (int64_t)low_mask(bits - 1);
}

static bool is_known_within(Proof *proof, ValueId id, const Block *block, int64_t low,
                            int64_t high) {
    Type type = {CLASS_UNSIGNED, (uint8_t)width_of(proof, id)};
    Interval range = interval_as(range_in(proof->scalars, id, block), type);
    return range.low >= low && range.high <= high;
}

static Reach value_within(Proof *proof, ValueId id, const Block *block, int64_t low, int64_t high) {
    Reach reach = reach_in(proof, id, block);
    unsigned bits = width_of(proof, id);
    high = bits < 64 && (uint64_t)high > low_mask(bits) ? (int64_t)low_mask(bits) : high;
    if (reach.is_known && reach.low >= 0 && is_known_within(proof, id, block, low, high)) {
        /* Had the number wrapped, the value would only be less. */
        reach.is_exact &= reach.most <= high;
        reach.low = reach.most > high || reach.low < low ? low : reach.low;
        return reach;
    }
    reach = reach_limited(proof, reach, low, high);
    if (reach.is_known && reach.is_own && !reach.is_exact)
        add_finding(proof, (Finding){.value = strip_copies(proof->pass->ssa, id), 0, reach.most});
    return reach;
}

static Reach reach_at(Proof *proof, const Operand *operand, const Block *block, unsigned bits) {
    if (operand->kind == OPERAND_INTEGER) {
        int64_t number = sign_extend((uint64_t)operand->number, bits);
        return reach_between(number, number);
    }
    if (operand->kind == OPERAND_SPECIAL && !operand->number)
        return reach_of_special(proof, operand->special);
    return is_plain_register(operand) && operand->value && operand->reg->type.bits >= bits
               ? reach_in(proof, operand->value, block)
               : UNKNOWN_REACH;
}

/* The reach of an operand that is shown to be a number in [low, high], as `bits` wide. */
static Reach within(Proof *proof, const Operand *operand, const Block *block, unsigned bits,
                    int64_t low, int64_t high) {
    if (is_plain_register(operand) && operand->value && operand->reg->type.bits >= bits)
        return value_within(proof, operand->value, block, low, high);
    return reach_limited(proof, reach_at(proof, operand, block, bits), low, high);
}

/* The same for an operand that is read as this type, and is not negative. */
static Reach natural(Proof *proof, const Operand *operand, const Block *block, Type type) {
    bool has_sign = type.kind == CLASS_SIGNED || type.bits == 64;
    return within(proof, operand, block, type.bits, 0, (int64_t)low_mask(type.bits - has_sign));
}

static Reach up_to(Reach limit, int64_t less) {
    return (Reach){limit.is_known && limit.most >= less, .is_loose = limit.is_loose,
                   .bound = limit.bound, limit.added - less, limit.most - less};
}

static Reach loosely_up_to(Reach limit) {
    limit.is_loose = true;
    return up_to(limit, 0);
}

static bool is_upper_bound(const Fact *fact) {
    return fact->kind == FACT_COMPARES && (fact->compare == CMP_LT || fact->compare == CMP_LE);
}

static Reach below(Proof *proof, const Fact *fact, const Block *block) {
    return up_to(natural(proof, fact->other, block, fact->type), fact->compare == CMP_LT);
}

static Reach reach_of_addend(Proof *proof, const Block *block, const Linear *linear,
                             const Addend *addend) {
    bool widens = addend->type.bits < linear->bits;
    if (addend->type.bits < 32)
        return UNKNOWN_REACH;
    Reach reach = widens ? natural(proof, addend->operand, block, addend->type)
                         : reach_at(proof, addend->operand, block, linear->bits);
    int64_t count;
    if (addend->is_negated)
        return reach.is_known && !reach.is_loose && !reach.bound
                   ? reach_between(-reach.most, -reach.low)
                   : UNKNOWN_REACH;
    if (!addend->factor || !reach.is_known)
        return reach;
    if (!addend->is_shifted)
        return reach_product(proof, reach,
                             widens ? natural(proof, addend->factor, block, addend->type)
                                    : reach_at(proof, addend->factor, block, linear->bits));
    return constant_of(proof->pass->ssa, addend->factor, 32, &count) && count >= 0 && count < 32
               ? reach_product(proof, reach, reach_between(1LL << count, 1LL << count))
               : UNKNOWN_REACH;
}

/* `a - b` below a branch that has shown b <= a. */
static Reach reach_of_difference(Proof *proof, const Stmt *def, const Block *block) {
    const Ssa *ssa = proof->pass->ssa;
    Operand *a;
    Operand *b;
    if (!MATCH(ssa, def, OP_SUB, REGISTER(&a), REGISTER(&b)))
        return UNKNOWN_REACH;
    for (const Fact *fact = facts_about(proof->scalars, b->value); fact; fact = fact->next)
        if (is_upper_bound(fact) && holds_in(fact, block) && is_plain_register(fact->other) &&
            strip_copies(ssa, fact->other->value) == strip_copies(ssa, a->value) &&
            natural(proof, b, block, fact->type).is_known) {
            Reach reach = up_to(natural(proof, a, block, fact->type), 0);
            reach.low = fact->compare == CMP_LT;
            return reach;
        }
    return UNKNOWN_REACH;
}

static bool is_small(Proof *proof, const Operand *operand, const Stmt *at, int64_t low) {
    if (operand->kind == OPERAND_INTEGER)
        return operand->number >= low && operand->number <= INT32_MAX;
    return is_plain_register(operand) &&
           show_range(proof, operand->value, block_of(proof->pass->cfg, at), low, INT32_MAX);
}

/* Its low half is a remainder's, and the numbers that go into it have no other half. */
static Reach reach_of_remainder(Proof *proof, const Stmt *def, const Remainder *remainder) {
    const Block *block = block_of(proof->pass->cfg, def);
    unsigned bits = def->mnemonic->type.bits;
    for (uint32_t i = 0; i < remainder->count; i++) {
        const Stmt *division = remainder->divisions[i];
        if (!is_small(proof, &division->operands[1], division, 0) ||
            !is_small(proof, &division->operands[2], division, 1))
            return UNKNOWN_REACH;
    }
    Reach whole = within(proof, remainder->whole, block, bits, 0, INT32_MAX);
    if (!remainder->divisor || !whole.is_known)
        return up_to(whole, 0);
    bits = is_plain_register(remainder->divisor) ? remainder->divisor->reg->type.bits : bits;
    return up_to(within(proof, remainder->divisor, block, bits, 1, INT32_MAX), 1);
}

static Reach reach_of_global_index(Proof *proof, ValueId id, char axis) {
    const char *blocks = SPELL("%%nctaid.%c", axis);
    const char *threads = SPELL("%%ntid.%c", axis);
    Reach all = reach_product(proof, reach_of_special(proof, special_named(blocks, strlen(blocks))),
                              reach_of_special(proof, special_named(threads, strlen(threads))));
    all = up_to(all, 1);
    /* In 32 bits the congruence holds by itself; in 64 a part may have been widened. */
    return width_of(proof, id) == 32 ? all : reach_limited(proof, all, 0, INT32_MAX);
}

static Reach reach_of_operation(Proof *proof, const Stmt *def, const Block *block) {
    Opcode opcode = def->mnemonic->opcode;
    Type type = def->mnemonic->type;
    const Operand *in = def->operands;
    int64_t count;
    if (!is_integer_op(def, opcode, opcode == OP_SELP ? 4 : 3, 0) ||
        type.bits != in->reg->type.bits)
        return UNKNOWN_REACH;
    if (opcode == OP_SELP) {
        Reach first = reach_at(proof, &in[1], block, type.bits);
        return first.is_known
                   ? reach_of_either(proof, first, reach_at(proof, &in[2], block, type.bits))
                   : first;
    }
    bool divides = opcode == OP_DIV || opcode == OP_REM;
    if (!divides && opcode != OP_SHR && opcode != OP_AND && opcode != OP_MIN && opcode != OP_MAX)
        return UNKNOWN_REACH;
    Reach first = natural(proof, &in[1], block, type);
    if (!first.is_known || opcode == OP_AND)
        return loosely_up_to(first);
    if (opcode == OP_SHR)
        return constant_of(proof->pass->ssa, &in[2], 32, &count) && count >= 0 && count < type.bits
                   ? reach_shifted_right(proof, first, count)
                   : loosely_up_to(first);
    Reach second = within(proof, &in[2], block, type.bits, divides, signed_most(type.bits));
    if (!second.is_known || opcode == OP_REM)
        return up_to(second, 1);
    return opcode == OP_DIV   ? loosely_up_to(first)
           : opcode == OP_MIN ? up_to(second.bound ? second : first, 0)
                              : reach_of_either(proof, first, second);
}

/* The low half of a wider argument may be a field of its own, so it is tested by itself. */
static bool only_converts(Proof *proof, const Stmt *def, const Block *block) {
    const Operand *source = &def->operands[1];
    return is_opcode(def, OP_MOV) ||
           (is_opcode(def, OP_CVT) && def->mnemonic->source_type.bits >= 32 &&
            (!is_plain_register(source) || source->reg->type.bits == 32 ||
             is_known_within(proof, source->value, block, 0, UINT32_MAX)));
}

static Reach reach_of_result(Proof *proof, ValueId id) {
    const Stmt *def = definition_of(proof->pass->ssa, id);
    const Block *block = home_of(proof->pass->ssa, id);
    uint32_t found = proof->findings.count;
    Remainder remainder;
    Linear linear;
    if (def && as_remainder(proof->scalars, def, &remainder)) {
        Reach reach = reach_of_remainder(proof, def, &remainder);
        if (reach.is_known)
            return reach;
        proof->findings.count = found;
    }
    if (proof->may_test && is_worth_testing(proof->pass, id) &&
        !(def && only_converts(proof, def, block)))
        return reach_of_testable(proof, id, range_in(proof->scalars, id, block));
    if (!def)
        return UNKNOWN_REACH;
    Tick tick;
    if (as_tick(proof->pass->ssa, def, &tick))
        return up_to(value_within(proof, tick.left, block, 0, signed_most(width_of(proof, id))), 0);
    char axis = axis_of_global_index(proof->scalars, id);
    if (axis)
        return reach_of_global_index(proof, id, axis);
    if (!as_sum(proof->scalars, def, &linear))
        return reach_of_operation(proof, def, block);
    Reach reach = reach_of_difference(proof, def, block);
    if (reach.is_known)
        return reach;
    proof->findings.count = found;
    reach = reach_of_addend(proof, block, &linear, &linear.addends[0]);
    return linear.count == 1 || !reach.is_known
               ? reach
               : reach_sum(proof, reach,
                           reach_of_addend(proof, block, &linear, &linear.addends[1]));
}

/* Of the inputs of a phi that come from outside a loop, which may be NULL. */
static Reach reach_of_ways_in(Proof *proof, ValueId id, const Loop *loop) {
    const Value *phi = value_of(proof->pass->ssa, id);
    const Block *block = home_of(proof->pass->ssa, id);
    Reach reach = UNKNOWN_REACH;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        if (loop && loop_contains(loop, block->preds[i]))
            continue;
        /* What the one branch into a loop shows, holds from its header on. */
        const Block *from = loop && block->pred_count == 2 ? block : block->preds[i];
        Reach way = reach_in(proof, phi->inputs[i], from);
        reach = reach.is_known ? reach_of_either(proof, reach, way) : way;
        if (!reach.is_known)
            break;
    }
    reach.is_exact = false;
    return reach;
}

/* A limit from outside the loop that the value is below whenever it goes round. */
static const Fact *limit_on_way_round(Proof *proof, ValueId id, const Loop *loop) {
    for (const Fact *fact = facts_about(proof->scalars, id); fact; fact = fact->next)
        if (is_upper_bound(fact) && (fact->loop == loop || holds_in(fact, loop->latch)) &&
            fact->type.bits == width_of(proof, id) &&
            (fact->other->kind == OPERAND_INTEGER ||
             (is_plain_register(fact->other) &&
              !loop_contains(loop, home_of(proof->pass->ssa, fact->other->value)))))
            return fact;
    return NULL;
}

static bool starts_below(Proof *proof, ValueId id, const Loop *loop, const Fact *limit) {
    const Ssa *ssa = proof->pass->ssa;
    const Block *header = loop->header;
    ValueId start = value_of(ssa, id)->inputs[header->preds[0] == loop->latch];
    for (const Fact *fact = facts_about(proof->scalars, start); fact; fact = fact->next)
        if (fact->kind == FACT_COMPARES && fact->compare == limit->compare &&
            holds_in(fact, header) && fact->type.bits == limit->type.bits &&
            is_plain_register(fact->other) && is_plain_register(limit->other) &&
            strip_copies(ssa, fact->other->value) == strip_copies(ssa, limit->other->value))
            return header->pred_count == 2;
    return false;
}

/* By induction: it starts in 31 bits, and if it is there now, so is what goes round. */
static Reach reach_round_loop(Proof *proof, ValueId id, const Loop *loop, Reach start) {
    ValueId next = value_from(proof->pass->ssa, id, loop->latch);
    const Fact *limit = limit_on_way_round(proof, next, loop);
    Hypothesis hypothesis = {id, reach_between(0, INT32_MAX), proof->hypothesis};
    if (limit) {
        Reach last = reach_limited(proof, below(proof, limit, loop->header), 0, INT32_MAX);
        hypothesis.reach =
            starts_below(proof, id, loop, limit) ? last : reach_of_either(proof, start, last);
        if (limit->type.kind != CLASS_SIGNED || !hypothesis.reach.is_known)
            return hypothesis.reach;
    }
    proof->hypothesis = &hypothesis;
    int64_t high = limit ? signed_most(width_of(proof, id)) : INT32_MAX;
    Reach round = value_within(proof, next, loop->latch, 0, high);
    proof->hypothesis = hypothesis.outer;
    return !round.is_known ? round
           : limit         ? hypothesis.reach
                           : reach_of_either(proof, start, round);
}

/* Where another counter ends the loop, this one gains its step at most so often. */
static Reach reach_by_count(Proof *proof, ValueId id, const Loop *loop, Reach start) {
    Induction gain;
    Course course;
    if (!is_induction(proof->pass->ssa, id, &gain) || gain.strides < 0 ||
        !find_course(proof->scalars, loop, &course))
        return UNKNOWN_REACH;
    Reach step = reach_between(gain.step, gain.step);
    if (gain.stride)
        step = reach_sum(proof, step,
                         reach_product(proof, reach_in(proof, gain.stride, loop->header),
                                       reach_between(gain.strides, gain.strides)));
    if (!step.is_known)
        return step;
    Reach top = value_within(proof, course.top, loop->header, course.least_top, INT32_MAX);
    Reach repeats = reach_shifted_right(proof, up_to(top, 0), bits_of(course.step) - 1);
    repeats = reach_sum(proof, repeats, reach_between(0, 1));
    return reach_sum(proof, start, reach_product(proof, step, repeats));
}

/* It never rises, and stops at 0. So it also bounds how often it ticks. */
static Reach reach_of_countdown(Proof *proof, ValueId id, const Loop *loop) {
    Reach start = reach_of_ways_in(proof, id, loop);
    return up_to(reach_limited(proof, start, 0, signed_most(width_of(proof, id))), 0);
}

static Reach reach_of_follower(Proof *proof, ValueId id, const Loop *loop, Follower follower) {
    Reach step = reach_at(proof, follower.step, loop->header, width_of(proof, id));
    Reach gain = reach_product(proof, step, reach_of_countdown(proof, follower.countdown, loop));
    return gain.is_known ? reach_sum(proof, reach_of_ways_in(proof, id, loop), gain) : gain;
}

static Reach reach_of_phi(Proof *proof, ValueId id) {
    const Block *block = home_of(proof->pass->ssa, id);
    const Loop *loop = is_header(block) ? block->loop : NULL;
    for (const Hypothesis *held = proof->hypothesis; held; held = held->outer)
        if (held->phi == id)
            return held->reach;
    if (proof->pass->cfg->irreducible || block->pred_count > MOST_TRIED || (loop && !loop->latch))
        return UNKNOWN_REACH;
    Follower follower;
    if (loop && is_countdown(proof->pass->ssa, id, loop))
        return reach_of_countdown(proof, id, loop);
    if (loop && as_follower(proof->pass->ssa, id, loop, &follower))
        return reach_of_follower(proof, id, loop, follower);
    Reach start = reach_of_ways_in(proof, id, loop);
    if (!loop || !start.is_known)
        return start;
    uint32_t found = proof->findings.count;
    Reach reach = reach_limited(proof, start, 0, INT32_MAX);
    reach = reach.is_known ? reach_round_loop(proof, id, loop, reach) : reach;
    if (reach.is_known) {
        if (reach.most <= signed_most(width_of(proof, id)))
            add_finding(proof, (Finding){.value = id, 0, reach.most});
        return reach;
    }
    proof->findings.count = found;
    return reach_by_count(proof, id, loop, start);
}

static Reach reach_by_branches(Proof *proof, ValueId id, const Block *block, bool is_natural) {
    uint32_t found = proof->findings.count;
    for (const Fact *fact = facts_about(proof->scalars, id); fact; fact = fact->next) {
        if (!is_upper_bound(fact) || !holds_in(fact, block) || !is_plain_register(fact->other) ||
            fact->type.bits != width_of(proof, id) ||
            (fact->type.kind == CLASS_SIGNED && !is_natural))
            continue;
        Reach reach = below(proof, fact, block);
        if (reach.is_known)
            return reach;
        proof->findings.count = found;
    }
    return UNKNOWN_REACH;
}

static Reach reach_of_value(Proof *proof, ValueId id) {
    const Value *value = value_of(proof->pass->ssa, id);
    uint32_t found = proof->findings.count;
    Reach reach = value->kind == VALUE_PHI                              ? reach_of_phi(proof, id)
                  : value->kind == VALUE_RESULT && !value->def->guarded ? reach_of_result(proof, id)
                                                                        : UNKNOWN_REACH;
    if (!reach.is_known)
        proof->findings.count = found;
    reach.is_own = reach.low >= 0;
    return reach;
}

static Reach reach_in(Proof *proof, ValueId id, const Block *block) {
    Type type = value_of(proof->pass->ssa, id)->reg->type;
    if (!type_is_integer(type) || type.bits > 64)
        return UNKNOWN_REACH;
    Interval range = range_in(proof->scalars, id, block);
    Reach known = reach_of_interval(range, type.bits);
    if ((known.is_known && known.most - known.low < SMALL_RANGE) || type.bits < 32 ||
        --proof->steps_left < 0)
        return known;
    uint32_t found = proof->findings.count;
    Reach own = reach_of_value(proof, strip_copies(proof->pass->ssa, id));
    /* A negative number would have the sign bit, and any other is at least the value. */
    range = interval_as(range, (Type){CLASS_SIGNED, type.bits});
    if (own.is_known && range.low >= 0 && range.low > own.low)
        own.low = range.low;
    bool is_positive = own.is_known && own.low >= 0;
    if (is_positive && own.bound)
        return own;
    Reach limited = reach_by_branches(
        proof, id, block, range.low >= 0 || (is_positive && own.most <= signed_most(type.bits)));
    if (limited.is_known) {
        limited.low = range.low > 0 ? range.low : 0;
        return limited;
    }
    if (own.is_known && (!known.is_known || own.most - own.low < known.most - known.low))
        return own;
    proof->findings.count = found;
    return known;
}

bool show_range(Proof *proof, ValueId id, const Block *block, int64_t low, int64_t high) {
    Type type = value_of(proof->pass->ssa, id)->reg->type;
    return type_is_integer(type) && type.bits <= 64 &&
           (is_known_within(proof, id, block, low, high) ||
            value_within(proof, id, block, low, high).is_known);
}
