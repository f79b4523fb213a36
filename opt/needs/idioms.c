#include "opt/needs/idioms.h"

#include <string.h>

enum { DEEPEST_PRODUCT = 3 };

static const Node *only_term(Sum sum) {
    bool is_single = sum.terms && !sum.constant && sum.terms->count == 1;
    return is_single && sum.terms->terms->scale == 1 ? sum.terms->terms->node : NULL;
}

static const Node *unwidened(const Node *node) {
    while (node && node->kind == NODE_EXTENSION && node->type.bits == 32)
        node = only_term(operand_of(node, 0));
    return node;
}

static char axis_of(const Node *node, const char *prefix) {
    node = unwidened(node);
    const char *name =
        node && node->kind == NODE_SPECIAL ? ((const Special *)node->what)->name : "";
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name[strlen(prefix)] : '\0';
}

static bool is_first_of_block(const Node *node, char axis) {
    node = unwidened(node);
    if (!node || node->kind != NODE_PRODUCT || node->type.bits < 32)
        return false;
    const Node *a = only_term(operand_of(node, 0));
    const Node *b = only_term(operand_of(node, 1));
    return (axis_of(a, "%ctaid.") == axis && axis_of(b, "%ntid.") == axis) ||
           (axis_of(b, "%ctaid.") == axis && axis_of(a, "%ntid.") == axis);
}

char axis_of_global_index(Scalars *scalars, ValueId id) {
    Sum sum = sum_of(scalars, id);
    if (!sum.terms || sum.constant || sum.terms->count != 2)
        return 0;
    const Term *terms = sum.terms->terms;
    for (uint32_t i = 0; i < 2 && terms[0].scale == 1 && terms[1].scale == 1; i++) {
        char axis = axis_of(terms[i].node, "%tid.");
        if (axis && is_first_of_block(terms[1 - i].node, axis))
            return axis;
    }
    return 0;
}

ValueId source_of_low_half(const Ssa *ssa, ValueId id) {
    for (int steps = 0; steps < LONGEST_COPY_CHAIN; steps++) {
        const Stmt *def = definition_of(ssa, id);
        Operand *source = NULL;
        int64_t mask;
        Linear linear;
        if (def && (is_opcode(def, OP_MOV) || is_opcode(def, OP_CVT)) && as_linear(def, &linear) &&
            linear.addends->type.bits >= 32)
            source = &def->operands[1];
        else if (!def || !MATCH(ssa, def, OP_AND, REGISTER(&source), CONSTANT(&mask)) ||
                 (uint32_t)mask != UINT32_MAX || def->mnemonic->type.bits < 32)
            break;
        if (!is_plain_register(source) || !source->value || !type_is_integer(source->reg->type))
            break;
        id = source->value;
    }
    return id;
}

static const Stmt *low_half_made_by(const Ssa *ssa, const Operand *operand, Opcode opcode) {
    const Stmt *def = is_plain_register(operand)
                          ? definition_of(ssa, source_of_low_half(ssa, operand->value))
                          : NULL;
    return def && is_integer_op(def, opcode, def->mnemonic->least_operands, MOD_LO | MOD_WIDE) &&
                   def->mnemonic->type.bits >= 32
               ? def
               : NULL;
}

static bool are_alike(Scalars *scalars, const Operand *a, const Operand *b, int depth) {
    const Ssa *ssa = scalars->ssa;
    if (!is_plain_register(a) || !is_plain_register(b))
        return a->kind == OPERAND_INTEGER && b->kind == OPERAND_INTEGER && a->number == b->number;
    ValueId x = source_of_low_half(ssa, a->value);
    ValueId y = source_of_low_half(ssa, b->value);
    if (sums_equal(sum_of(scalars, x), sum_of(scalars, y)))
        return true;
    const Stmt *one = depth ? low_half_made_by(ssa, a, OP_MUL) : NULL;
    const Stmt *other = one ? low_half_made_by(ssa, b, OP_MUL) : NULL;
    for (uint32_t i = 1; other && i < 3; i++)
        if (are_alike(scalars, &one->operands[1], &other->operands[i], depth - 1) &&
            are_alike(scalars, &one->operands[2], &other->operands[3 - i], depth - 1))
            return true;
    return false;
}

bool have_same_low_half(Scalars *scalars, const Operand *a, const Operand *b) {
    return are_alike(scalars, a, b, DEEPEST_PRODUCT);
}

/* Whether the value is, whichever way control came, the result of such a division. */
static bool find_divisions(Scalars *scalars, ValueId id, Opcode opcode, Remainder *remainder) {
    const Ssa *ssa = scalars->ssa;
    ValueId source = source_of_low_half(ssa, id);
    const Value *value = value_of(ssa, source);
    bool is_join = value->kind == VALUE_PHI && !is_header(home_of(ssa, source));
    remainder->count = is_join ? value->input_count : 1;
    if (remainder->count > MOST_DIVISIONS_JOINED)
        return false;
    for (uint32_t i = 0; i < remainder->count; i++) {
        const Stmt *division = remainder->divisions[i] =
            definition_of(ssa, is_join ? source_of_low_half(ssa, value->inputs[i]) : source);
        if (!division || !is_integer_op(division, opcode, 3, 0) ||
            division->mnemonic->type.bits < 32 || ssa->cfg->irreducible ||
            !have_same_low_half(scalars, &division->operands[1], remainder->whole) ||
            (remainder->divisor &&
             !have_same_low_half(scalars, &division->operands[2], remainder->divisor)))
            return false;
    }
    return true;
}

/* LLVM folds the subtraction into one factor, as `mad(-d, q, x)`. */
static const Operand *without_minus(const Ssa *ssa, const Operand *operand) {
    const Stmt *def = is_plain_register(operand) ? definition_of(ssa, operand->value) : NULL;
    return def && MATCH(ssa, def, OP_NEG, ANYTHING) ? &def->operands[1] : NULL;
}

static bool takes_multiple(Scalars *scalars, const Stmt *product, bool is_subtracted,
                           Remainder *remainder) {
    for (uint32_t i = 1; i < 3; i++) {
        const Operand *quotient = &product->operands[i];
        const Operand *divisor = &product->operands[3 - i];
        remainder->divisor = is_subtracted ? divisor : without_minus(scalars->ssa, divisor);
        if (remainder->divisor && is_plain_register(quotient) &&
            find_divisions(scalars, quotient->value, OP_DIV, remainder))
            return true;
    }
    return false;
}

bool as_remainder(Scalars *scalars, const Stmt *def, Remainder *remainder) {
    const Ssa *ssa = scalars->ssa;
    *remainder = (Remainder){&def->operands[is_opcode(def, OP_MAD) ? 3 : 1]};
    if (is_integer_op(def, OP_MAD, 4, MOD_LO))
        return takes_multiple(scalars, def, false, remainder);
    if (!is_integer_op(def, OP_SUB, 3, 0) || !is_plain_register(&def->operands[2]))
        return false;
    ValueId taken = def->operands[2].value;
    const Stmt *product = definition_of(ssa, source_of_low_half(ssa, taken));
    return product && is_integer_op(product, OP_MUL, 3, MOD_LO | MOD_WIDE)
               ? product->mnemonic->type.bits >= 32 &&
                     takes_multiple(scalars, product, true, remainder)
               : find_divisions(scalars, taken, OP_REM, remainder);
}
