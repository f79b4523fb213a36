/* advance-pointers: an address that a loop multiplies out becomes a pointer that it adds to.
 *
 * Sums and products are exact modulo 2^64, so an address that is linear in the loop's counters
 * gains the same on every way round, whatever wraps. Its first value and that gain are the same
 * instructions run before the loop, on the counters' starts and on their steps. */
#include "opt/analysis/scalar/scalars.h"
#include "opt/cost.h"
#include "opt/needs/needs.h"

enum { ADVANCING = 2, POINTER_AND_STEP = 16 };

typedef struct Walk {
    Pass *pass;
    const Loop *loop;
    Builder at; /* before the loop */
    int left;   /* instructions that may still be repeated */
    int saved;
    bool multiplies;
} Walk;

typedef enum Change { IRREGULAR, FIXED, STEADY } Change;

static bool is_counter(const Walk *walk, ValueId id, Induction *gain) {
    const Ssa *ssa = walk->pass->ssa;
    return home_of(ssa, id) == walk->loop->header && value_of(ssa, id)->reg->type.bits == 64 &&
           is_induction(ssa, id, gain);
}

/* A value that the loop reads from outside is in its register on the way in, or it would be a phi.
 */
static bool is_at_hand(const Walk *walk, ValueId id) {
    const Register *reg = value_of(walk->pass->ssa, id)->reg;
    return !reg->symbol->scope && !reg->symbol->shadowed && type_is_integer(reg->type);
}

/* The loop may read only a copy of it. */
static bool is_stride_at_hand(const Walk *walk, ValueId id) {
    const Value *value = value_of(walk->pass->ssa, id);
    return is_at_hand(walk, id) && value->kind == VALUE_RESULT &&
           walk->pass->ssa->def_count[value->reg->id] == 1;
}

static Change change_of(Walk *walk, const Operand *operand) {
    const Ssa *ssa = walk->pass->ssa;
    if (!is_plain_register(operand))
        return operand->kind == OPERAND_INTEGER ? FIXED : IRREGULAR;
    ValueId id = operand->value;
    Induction gain;
    Linear linear;
    if (!loop_contains(walk->loop, home_of(ssa, id)))
        return is_at_hand(walk, id) ? FIXED : IRREGULAR;
    if (is_counter(walk, id, &gain))
        return is_at_hand(walk, id) && (!gain.stride || is_stride_at_hand(walk, gain.stride))
                   ? STEADY
                   : IRREGULAR;
    const Stmt *def = definition_of(ssa, id);
    if (--walk->left < 0 || !as_linear(def, &linear) || def->guarded)
        return IRREGULAR;
    Change change = FIXED;
    for (const Addend *addend = linear.addends; addend < linear.addends + linear.count; addend++) {
        Change term = change_of(walk, addend->operand);
        Change factor = addend->factor && term ? change_of(walk, addend->factor) : FIXED;
        bool moves = term == STEADY || factor == STEADY;
        if (!term || !factor || (factor == STEADY && (term == STEADY || addend->is_shifted)) ||
            (moves && (addend->type.bits != 64 || linear.bits != 64)))
            return IRREGULAR;
        change = moves ? STEADY : change;
        walk->multiplies |= moves && addend->factor && !addend->is_shifted;
    }
    if (change == STEADY && value_of(ssa, id)->use_count == 1)
        walk->saved += instructions_for(def);
    return change;
}

/* What an operand is in the first iteration, and what it gains in each: nothing for OPERAND_NONE.
 */
typedef struct Line {
    Operand start, step;
} Line;

static Operand in_register(Walk *walk, Operand operand) {
    return operand.kind == OPERAND_INTEGER ? BUILD(&walk->at, "mov.b64", operand) : operand;
}

static Operand step_of_counter(Walk *walk, Induction gain) {
    if (!gain.stride)
        return integer_operand(gain.step);
    Operand stride = register_operand(value_of(walk->pass->ssa, gain.stride)->reg);
    return gain.strides == 1 && !gain.step
               ? stride
               : BUILD(&walk->at, "mad.lo.s64", stride, integer_operand(gain.strides),
                       integer_operand(gain.step));
}

static Line line_of(Walk *walk, const Operand *operand) {
    const Ssa *ssa = walk->pass->ssa;
    Induction gain;
    if (!is_plain_register(operand) || !loop_contains(walk->loop, home_of(ssa, operand->value)))
        return (Line){base_of(*operand).kind == OPERAND_INTEGER ? bare(*operand)
                                                                : base_of(*operand)};
    if (is_counter(walk, operand->value, &gain))
        return (Line){base_of(*operand), step_of_counter(walk, gain)};
    const Stmt *def = definition_of(ssa, operand->value);
    Line in[4];
    Operand starts[4] = {fresh_register(walk->pass->function, operand->reg->type.bits)};
    for (uint32_t i = 1; i < def->count; i++)
        starts[i] = (in[i] = line_of(walk, &def->operands[i])).start;
    add_instruction(&walk->at, def->mnemonic->text, starts, def->count);
    Line line = {starts[0]};
    Linear linear;
    as_linear(def, &linear);
    for (const Addend *addend = linear.addends; addend < linear.addends + linear.count; addend++) {
        Line term = in[addend->operand - def->operands];
        Line factor = addend->factor ? in[addend->factor - def->operands] : (Line){0};
        Operand step = factor.step.kind ? factor.step : term.step;
        if (!step.kind)
            continue;
        if (addend->factor)
            step = BUILD(&walk->at, addend->is_shifted ? "shl.b64" : "mul.lo.s64",
                         in_register(walk, step), factor.step.kind ? term.start : factor.start);
        if (addend->is_negated)
            step = BUILD(&walk->at, "neg.s64", in_register(walk, step));
        line.step =
            line.step.kind ? BUILD(&walk->at, "add.s64", in_register(walk, line.step), step) : step;
    }
    return line;
}

typedef struct Advance {
    Stmt *def;
    const Loop *loop;
    Operand pointer;
} Advance;

static const Block *way_in(const Loop *loop) {
    const Block *header = loop->header;
    const Block *from = header->preds[header->preds[0] == loop->latch];
    return loop->latch && header->pred_count == 2 && can_add_on_edge(from) ? from : NULL;
}

static bool is_worth_advancing(Pass *pass, Stmt *def, const Loop *loop) {
    Walk walk = {pass, loop, .left = MOST_RECOMPUTED};
    Operand result = def->operands[0];
    bool is_steady = change_of(&walk, &result) == STEADY;
    if (value_of(pass->ssa, result.value)->use_count > 1)
        walk.saved += instructions_for(def);
    return is_steady && walk.multiplies &&
           pays(pass, (Cost){(ADVANCING + 1 - walk.saved) * PRICE_OF_INSTRUCTION,
                             .bytes = POINTER_AND_STEP, .loop = loop});
}

static void run(Pass *pass) {
    const Cfg *cfg = pass->cfg;
    bool *is_seen = NEW_ARRAY(pass->scratch, bool, pass->ssa->count);
    LIST(Advance) advances = {0};
    for (uint32_t i = 0; i < cfg->reachable && cfg->loop_count && !cfg->irreducible; i++) {
        const Loop *loop = cfg->order[i]->loop;
        if (!loop || loop->last != loop->id || !way_in(loop))
            continue;
        EACH_IN_BLOCK (access, cfg->order[i]) {
            const Operand *address = address_of(access);
            ValueId id = address && address->kind == OPERAND_REGISTER ? address->value : 0;
            Stmt *def = id && !is_seen[id] && access->mnemonic->space <= SPACE_GLOBAL
                            ? definition_of(pass->ssa, id)
                            : NULL;
            is_seen[id] = true;
            if (def && block_of(cfg, def)->loop == loop &&
                dominates(block_of(cfg, def), loop->latch) && is_worth_advancing(pass, def, loop))
                PUSH(pass->scratch, advances, (Advance){def, loop});
        }
    }
    EACH_OF (advance, advances) {
        const Loop *loop = advance->loop;
        if (!begin_rewrite(pass, advance->def, "the address advances with the loop"))
            break;
        Walk walk = {pass, loop, builder_at_end(cfg, way_in(loop))};
        Line line = line_of(&walk, advance->def->operands);
        Operand step =
            line.step.kind == OPERAND_INTEGER ? line.step : BUILD(&walk.at, "mov.b64", line.step);
        advance->pointer = BUILD(&walk.at, "mov.b64", line.start);
        Builder at = builder_at_end(cfg, loop->latch);
        ADD(&at, "add.s64", advance->pointer, advance->pointer, step);
    }
    EACH_OF (advance, advances)
        if (advance->pointer.kind)
            REPLACE(pass->function, advance->def, "mov.b64", bare(advance->def->operands[0]),
                    advance->pointer);
}

const PassInfo advance_pointers_pass = {{"advance-pointers",
                                         "add to a pointer where a loop multiplies out an address",
                                         .with_o3 = true},
                                        run,
                                        .needs_wide_addresses = true};
