#include "opt/analysis/scalar/sums.h"

#include "ir/promises.h"
#include "opt/analysis/scalar/inductions.h"
#include "opt/analysis/scalar/ranges.h"

static Sum leaf(Scalars *scalars, Node node) {
    return sum_of_node(&scalars->algebra, node, NULL, 0);
}

static Sum numbered(Scalars *scalars, NodeKind kind, int64_t number) {
    return sum_of_node(&scalars->algebra, (Node){kind}, &(Sum){NULL, number}, 1);
}

static Sum opaque(Scalars *scalars, ValueId id) {
    const Value *value = value_of(scalars->ssa, id);
    /* What a register holds on entry never changes, though its id may follow any other. */
    bool is_fixed = value->kind == VALUE_UNDEFINED || value->kind == VALUE_ARGUMENT;
    return leaf(scalars, (Node){NODE_VALUE, .what = value, .latest = is_fixed ? 0 : id});
}

Sum iteration_of(Scalars *scalars, const Loop *loop) {
    ValueId phi = scalars->ssa->first_phi[loop->header->id];
    return leaf(scalars, (Node){NODE_ITERATION, .what = loop, .latest = phi});
}

bool has_sum(const Operand *operand) {
    if (operand->selector || (operand->flags & (MINUS | NEGATED | AS_INDEX | IN_BRACES)))
        return false;
    if (operand->kind == OPERAND_REGISTER)
        return !operand->reg->pinned && operand->reg->symbol->vector == 1;
    return operand->kind == OPERAND_INTEGER || operand->kind == OPERAND_SYMBOL ||
           (operand->kind == OPERAND_SPECIAL && operand->special->fixed);
}

static unsigned width_of(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && operand->reg->type.bits < 64
               ? operand->reg->type.bits
               : 64;
}

Sum sum_at(Scalars *scalars, const Operand *operand, unsigned bits) {
    Sum base = {0};
    if (operand->kind == OPERAND_REGISTER)
        base = sum_of(scalars, operand->value);
    else if (operand->kind == OPERAND_SYMBOL)
        base = leaf(scalars, (Node){NODE_SYMBOL, .what = operand->symbol});
    else if (operand->kind == OPERAND_SPECIAL)
        base = leaf(scalars, (Node){NODE_SPECIAL, .what = operand->special});
    Sum offset = constant_sum(operand->number);
    return operand->kind == OPERAND_REGISTER && bits < width_of(operand)
               ? sum_add(&scalars->algebra, offset, base, 1, bits)
               : sum_add(&scalars->algebra, base, offset, 1, bits);
}

Sum address_sum(Scalars *scalars, const Stmt *access) {
    return sum_at(scalars, address_of(access), width_of(address_of(access)));
}

static Sum widened(Scalars *scalars, const Operand *operand, Type type, unsigned bits) {
    Sum sum = sum_at(scalars, operand, type.bits);
    return type.bits < bits ? sum_extended(&scalars->algebra, sum, type) : sum;
}

static bool add_up(Scalars *scalars, const Linear *linear, Sum *total) {
    Algebra *algebra = &scalars->algebra;
    for (uint32_t i = 0; i < linear->count; i++) {
        const Addend *addend = &linear->addends[i];
        Sum sum = widened(scalars, addend->operand, addend->type, linear->bits);
        int64_t scale = addend->is_negated ? -1 : 1;
        if (addend->is_shifted) {
            Sum count = sum_at(scalars, addend->factor, 32);
            if (count.terms || count.constant < 0 || count.constant >= linear->bits)
                return false;
            scale = (int64_t)((uint64_t)1 << count.constant);
        } else if (addend->factor) {
            sum = sum_product(algebra, sum,
                              widened(scalars, addend->factor, addend->type, linear->bits),
                              linear->bits);
        }
        *total = i || total->terms || scale != 1
                     ? sum_add(algebra, *total, sum, scale, linear->bits)
                     : sum;
    }
    return true;
}

static bool looks_into(const Stmt *def) {
    if (!def || def->mnemonic->effects.motion != MOTION_PURE || def->count < 2 || def->count > 5 ||
        !type_is_integer(def->mnemonic->type) || def->operands->reg->type.bits > 64 ||
        def->mnemonic->vector != 1)
        return false;
    for (uint32_t i = 1; i < def->count; i++)
        if (!has_sum(&def->operands[i]) || (def->operands[i].flags & IN_BRACKETS))
            return false;
    return true;
}

static Sum evaluate(Scalars *scalars, const Stmt *def) {
    const Mnemonic *mnemonic = def->mnemonic;
    unsigned bits = def->operands->reg->type.bits;
    Linear linear;
    Sum in[4] = {0};
    /* Under frame-objects it matters from which object an address was made. That holds without the
     * promise too, for a later run. */
    if (adds_to_stack_pointer(def))
        in[0] = numbered(scalars, NODE_OBJECT, def->operands[2].number);
    if (as_sum(scalars, def, &linear) && add_up(scalars, &linear, in))
        return in[0];
    for (uint32_t i = 1; i < def->count; i++)
        in[i - 1] = sum_at(scalars, &def->operands[i], width_of(&def->operands[i]));
    if (!is_integer_op(def, OP_CVTA, 2, MOD_TO) || mnemonic->type.bits != bits)
        return sum_operation(&scalars->algebra, mnemonic, in, def->count - 1, bits);
    if (mnemonic->space == SPACE_GLOBAL)
        return in[0];
    Sum window = numbered(scalars, NODE_WINDOW, mnemonic->space);
    return sum_add(&scalars->algebra, in[0], window, mnemonic->modifiers & MOD_TO ? -1 : 1, bits);
}

/* A phi has a sum if all its ways in agree, and all its ways round add the same. */
static Sum evaluate_phi(Scalars *scalars, ValueId id) {
    const Value *phi = value_of(scalars->ssa, id);
    const Block *block = home_of(scalars->ssa, id);
    unsigned bits = phi->reg->type.bits;
    Induction gain;
    bool counts = is_induction(scalars->ssa, id, &gain);
    bool any = false;
    Sum start = {0};
    for (uint32_t i = 0; i < phi->input_count; i++) {
        if (counts && loop_contains(block->loop, block->preds[i]))
            continue;
        if (phi->inputs[i] >= id || (any && !sums_equal(start, sum_of(scalars, phi->inputs[i]))))
            return opaque(scalars, id);
        start = sum_of(scalars, phi->inputs[i]);
        any = true;
    }
    if (!counts)
        return any ? start : opaque(scalars, id);
    Algebra *algebra = &scalars->algebra;
    Sum step = constant_sum(gain.step);
    if (gain.stride)
        step = sum_add(algebra, step, sum_of(scalars, gain.stride), gain.strides, bits);
    return sum_add(algebra, start,
                   sum_product(algebra, step, iteration_of(scalars, block->loop), bits), 1, bits);
}

/* A kernel's parameters never change, so two loads of one are one term. */
static Sum evaluate_load(Scalars *scalars, ValueId id) {
    const Value *value = value_of(scalars->ssa, id);
    const Operand *address = is_plain_access(value->def) ? address_of(value->def) : NULL;
    Type type = {.bits = value->def->mnemonic->type.bits};
    if (!address || address->kind != OPERAND_SYMBOL || address->symbol->role != ROLE_INPUT ||
        !scalars->ssa->cfg->function->is_kernel || type.bits != value->reg->type.bits)
        return opaque(scalars, id);
    Sum offset =
        constant_sum((int64_t)((uint64_t)address->number + offset_in_load(value->def, id)));
    return sum_of_node(&scalars->algebra, (Node){NODE_PARAMETER, type, .what = address->symbol},
                       &offset, 1);
}

static void compute_sum(Scalars *scalars, ValueId id) {
    const Value *value = value_of(scalars->ssa, id);
    Sum *sum = &scalars->sums[id];
    if (looks_into(definition_of(scalars->ssa, id)))
        *sum = evaluate(scalars, value->def);
    else if (value->kind == VALUE_PHI && value->reg->type.bits <= 64)
        *sum = evaluate_phi(scalars, id);
    else if (value->kind == VALUE_RESULT && is_opcode(value->def, OP_LD))
        *sum = evaluate_load(scalars, id);
    else
        *sum = opaque(scalars, id);
    if (sum->terms && (!sum->terms->first_holder || id < sum->terms->first_holder))
        ((Node *)sum->terms)->first_holder = id;
}

Sum sum_of(Scalars *scalars, ValueId id) {
    if (!scalars->sums) {
        scalars->sum_demand.is_known = NEW_ARRAY(scalars->arena, bool, scalars->ssa->count);
        table_reserve(scalars->arena, &scalars->algebra.nodes, scalars->ssa->cfg->memory_count);
        scalars->sums = arena_take(scalars->arena, scalars->ssa->count * sizeof(Sum));
    }
    return demand(scalars, &scalars->sum_demand, id, compute_sum) ? scalars->sums[id]
                                                                  : opaque(scalars, id);
}

const Block *home_of_sum(const Ssa *ssa, Sum sum) {
    return sum.terms && sum.terms->latest ? home_of(ssa, sum.terms->latest) : NULL;
}
