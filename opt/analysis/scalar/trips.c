#include "opt/analysis/scalar/trips.h"

#include "ir/comparisons.h"
#include "ir/edit.h"
#include "ir/names.h"
#include "opt/analysis/scalar/progressions.h"
#include "opt/analysis/scalar/ranges.h"
#include "opt/analysis/scalar/sums.h"

#include <string.h>

/* The loop goes on while `first + step * i  stays  limit`. */
typedef struct Counter {
    const Stmt *test;
    const Operand *counted, *bound; /* its two inputs */
    Compare stays;
    Type type;
    Sum first, limit;
    int64_t step;
} Counter;

static bool find_test(const Ssa *ssa, const Loop *loop, Counter *counter) {
    const Block *exiting = loop->exiting;
    if (!exiting || !loop->latch || exiting->loop != loop || !dominates(exiting, loop->latch) ||
        exiting->succ_count != 2 || !is_opcode(exiting->terminator, OP_BRA))
        return false;
    const Stmt *test = integer_comparison(ssa, guard_of(exiting->terminator)->value);
    if (!test || !has_sum(&test->operands[1]) || !has_sum(&test->operands[2]))
        return false;
    *counter = (Counter){test, &test->operands[1], &test->operands[2], test->mnemonic->compare,
                         test->mnemonic->type};
    if (!guard_value_on_edge(exiting, exiting->succs[!loop_contains(loop, exiting->succs[0])]))
        counter->stays = compare_inverted(counter->stays, counter->type);
    return true;
}

static Counter turned(Counter counter) {
    return (Counter){counter.test, counter.bound, counter.counted, compare_swapped(counter.stays),
                     counter.type};
}

static bool read_sums(Scalars *scalars, const Loop *loop, Counter *counter) {
    Sum counted = sum_at(scalars, counter->counted, counter->type.bits);
    EACH_TERM (term, counted)
        if (term->node->kind == NODE_ITERATION && term->node->what == loop)
            counter->step = term->scale;
    if (!counter->step)
        return false;
    counter->first = sum_add(&scalars->algebra, counted, iteration_of(scalars, loop),
                             (int64_t) - (uint64_t)counter->step, counter->type.bits);
    counter->limit = sum_at(scalars, counter->bound, counter->type.bits);
    return is_fixed_in(scalars->ssa, counter->first, loop) &&
           is_fixed_in(scalars->ssa, counter->limit, loop);
}

/* This sees through widenings, and compares addresses in one variable by their offsets. */
static bool read_progressions(Scalars *scalars, const Loop *loop, Counter *counter) {
    Progression counted = progression_at(scalars, counter->counted, counter->test);
    if (counted.loop != loop || counter->type.bits < 32)
        return false;
    Progression bound = progression_at(scalars, counter->bound, counter->test);
    counter->first = constant_sum(counted.start);
    counter->limit = constant_sum(bound.start);
    counter->step = counted.step;
    counter->type.kind = counted.base ? CLASS_UNSIGNED : counter->type.kind;
    return bound.known && !bound.loop && bound.base == counted.base &&
           bound.generic == counted.generic &&
           (!bound.base || counter->stays <= CMP_NE || (counted.start >= 0 && bound.start >= 0));
}

static Sum apply(Scalars *scalars, const char *opcode, Type type, Sum a, Sum b) {
    const char *text = SPELL("%s.%c%u", opcode, type.kind == CLASS_SIGNED ? 's' : 'u', type.bits);
    Module *module = scalars->ssa->cfg->function->module;
    return sum_operation(&scalars->algebra, mnemonic_intern(module, text, strlen(text)),
                         (Sum[]){a, b}, 2, type.bits);
}

/* Whether the counter meets its limit on its first way through the type's numbers. */
static bool meets_limit(Scalars *scalars, const Counter *counter, Sum gap, uint64_t step) {
    unsigned bits = counter->type.bits;
    if (!gap.terms)
        return ((uint64_t)gap.constant & low_mask(bits)) % step == 0;
    uint64_t parts = (uint64_t)gap.constant;
    EACH_TERM (term, gap)
        parts |= (uint64_t)term->scale;
    if (!has_one_bit_at_most(step) || parts % step == 0)
        return has_one_bit_at_most(step);
    Interval counted = range_at(scalars, counter->counted, counter->test, bits);
    Interval bound = range_at(scalars, counter->bound, counter->test, bits);
    return (((uint64_t)counted.low - (uint64_t)bound.low) | counted.stride | bound.stride) % step ==
           0;
}

/* How far the limit is from the end of its type, in the counter's direction. */
static uint64_t room_beyond(Scalars *scalars, const Counter *counter) {
    Type type = counter->type;
    Interval limit = counter->limit.terms
                         ? range_at(scalars, counter->bound, counter->test, type.bits)
                         : interval_of(counter->limit.constant);
    limit = interval_as(limit, type);
    if (type.kind != CLASS_SIGNED && limit.low < 0 && limit.high >= 0)
        return 0;
    uint64_t most = low_mask(type.bits - (type.kind == CLASS_SIGNED));
    uint64_t least = type.kind == CLASS_SIGNED ? ~most : 0;
    return counter->step > 0 ? most - (uint64_t)limit.high : (uint64_t)limit.low - least;
}

static Repeats solve(Scalars *scalars, Counter counter) {
    Algebra *algebra = &scalars->algebra;
    unsigned bits = counter.type.bits;
    int64_t sign = counter.step > 0 ? 1 : -1;
    uint64_t step = magnitude(counter.step);
    Compare stays = sign > 0 ? counter.stays : compare_swapped(counter.stays);
    bool is_ordered = stays == CMP_LT || stays == CMP_LE;
    Sum end = sum_add(algebra, counter.limit, constant_sum(stays == CMP_LE), sign, bits);
    if (is_ordered)
        end = apply(scalars, sign > 0 ? "max" : "min", counter.type, end, counter.first);
    Sum gap = sum_add(algebra, constant_sum(0), sum_add(algebra, end, counter.first, -1, bits),
                      sign, bits);
    if (stays == CMP_EQ && !gap.terms)
        return (Repeats){constant_sum(gap.constant == 0), bits};
    /* The last step may pass the limit, but not the end of the type. */
    uint64_t rounding = !is_ordered ? 0
                        : gap.terms
                            ? step - 1
                            : (step - ((uint64_t)gap.constant & low_mask(bits)) % step) % step;
    uint64_t overshoot = rounding + (stays == CMP_LE);
    if (is_ordered ? overshoot && room_beyond(scalars, &counter) < overshoot
                   : stays != CMP_NE || !meets_limit(scalars, &counter, gap, step))
        return (Repeats){0};
    gap = sum_add(algebra, gap, constant_sum((int64_t)rounding), 1, bits);
    Type unsigned_type = {CLASS_UNSIGNED, (uint8_t)bits};
    return (Repeats){
        step == 1 ? gap : apply(scalars, "div", unsigned_type, gap, constant_sum((int64_t)step)),
        bits};
}

typedef bool CounterReader(Scalars *scalars, const Loop *loop, Counter *counter);

static bool find_counter(Scalars *scalars, const Loop *loop, CounterReader *read,
                         Counter *counter) {
    if (!find_test(scalars->ssa, loop, counter))
        return false;
    Counter other_way = turned(*counter);
    if (read(scalars, loop, counter))
        return true;
    *counter = other_way;
    return read(scalars, loop, counter);
}

static uint32_t count_trips(Scalars *scalars, const Loop *loop, CounterReader *read) {
    Counter counter;
    if (!find_counter(scalars, loop, read, &counter) || counter.first.terms != counter.limit.terms)
        return 0;
    Repeats repeats = solve(scalars, counter);
    uint64_t count = (uint64_t)repeats.count.constant & low_mask(repeats.bits);
    return repeats.bits && !repeats.count.terms && count < MOST_TRIPS ? (uint32_t)count + 1 : 0;
}

void count_loops(Scalars *scalars) {
    const Cfg *cfg = scalars->ssa->cfg;
    scalars->trips = NEW_ARRAY(scalars->arena, uint32_t, cfg->loop_count);
    bool any = false;
    for (uint32_t id = 0; id < cfg->loop_count; id++) {
        uint32_t trips = count_trips(scalars, cfg->loops[id], read_sums);
        scalars->trips[id] =
            trips ? trips : count_trips(scalars, cfg->loops[id], read_progressions);
        any |= scalars->trips[id] != 0;
    }
    if (any)
        forget_ranges(scalars);
}

Repeats repeats_of(Scalars *scalars, const Loop *loop) {
    Counter counter;
    if (trip_count(scalars, loop))
        return (Repeats){constant_sum(trip_count(scalars, loop) - 1), 32};
    return find_counter(scalars, loop, read_sums, &counter) ? solve(scalars, counter)
                                                            : (Repeats){0};
}

/* What the phi that a counter is made from holds on the one way into the loop, or 0. */
static ValueId start_of(const Ssa *ssa, const Loop *loop, const Operand *counted) {
    ValueId phi = is_plain_register(counted) ? strip_copies(ssa, counted->value) : 0;
    const Stmt *def = phi ? definition_of(ssa, phi) : NULL;
    Operand *before;
    int64_t step;
    if (def && MATCH(ssa, def, OP_ADD, REGISTER(&before), CONSTANT(&step)))
        phi = strip_copies(ssa, before->value);
    const Block *header = loop->header;
    return phi && value_of(ssa, phi)->kind == VALUE_PHI && home_of(ssa, phi) == header &&
                   header->pred_count == 2
               ? value_of(ssa, phi)->inputs[header->preds[0] == loop->latch]
               : 0;
}

bool find_course(Scalars *scalars, const Loop *loop, Course *course) {
    const Ssa *ssa = scalars->ssa;
    Counter counter;
    if (!find_counter(scalars, loop, read_sums, &counter) || !solve(scalars, counter).bits ||
        counter.type.bits < 32)
        return false;
    Sum bottom = counter.step > 0 ? counter.first : counter.limit;
    bool must_meet = counter.stays == CMP_NE;
    if (bottom.terms || bottom.constant < 0 || bottom.constant > MOST_START)
        return false;
    *course = (Course){.least_top = must_meet ? bottom.constant : 0, magnitude(counter.step)};
    if (counter.step > 0) {
        course->top = is_plain_register(counter.bound) ? counter.bound->value : 0;
        return course->top && !loop_contains(loop, home_of(ssa, course->top));
    }
    course->top = start_of(ssa, loop, counter.counted);
    if (!course->top)
        return false;
    Sum ahead = sum_add(&scalars->algebra, sum_of(scalars, course->top), counter.first, -1,
                        counter.type.bits);
    if (must_meet || counter.type.kind != CLASS_SIGNED)
        course->least_top += ahead.constant & INT32_MAX;
    return !ahead.terms && ahead.constant >= 0 && ahead.constant <= MOST_START;
}

uint32_t times_run(const Scalars *scalars, const Block *block) {
    const Loop *loop = block->loop;
    uint32_t trips = loop ? trip_count(scalars, loop) : 0;
    if (!trips || !dominates(block, loop->latch))
        return 0;
    return dominates(block, loop->exiting) ? trips : trips - 1;
}
