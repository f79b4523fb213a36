#include "opt/needs/entry.h"

#include "opt/needs/roles.h"

Stmt *add_fact_statement(Builder *at, Compare compare, Type type, Operand value, int64_t number) {
    BUILD(at, SPELL("setp.%s.%s", compare_name(compare), type_name(type)), value,
          integer_operand(number));
    at->after->is_fact = true;
    return at->after;
}

/* `id` is the value that the analyses now have for it, or 0. */
static void state_range(Pass *pass, Builder at, Operand value, ValueId id, Finding range) {
    uint8_t bits = value.reg->type.bits;
    bool is_below_sign = (uint64_t)range.high <= low_mask(bits - 1U);
    Stmt *stated[] = {
        add_fact_statement(&at, CMP_LE, (Type){CLASS_UNSIGNED, bits}, value, range.high),
        range.low ? add_fact_statement(&at, CMP_GE,
                                       (Type){is_below_sign ? CLASS_SIGNED : CLASS_UNSIGNED, bits},
                                       value, range.low)
                  : NULL};
    for (size_t i = 0; id && i < COUNT_OF(stated) && stated[i]; i++)
        add_stated_fact(scalars_of(pass), id, stated[i], home_of(pass->ssa, id));
}

static void state_where_made(Pass *pass, ValueId id, Finding range) {
    const Value *value = value_of(pass->ssa, id);
    bool is_phi = value->kind == VALUE_PHI;
    if (!is_phi && (value->kind != VALUE_RESULT || value->def->guarded))
        return;
    Builder at = is_phi ? builder_at_start(pass->cfg, home_of(pass->ssa, id))
                        : builder_after(pass->function, value->def);
    if (can_name(pass->function, value->reg->symbol, at.like))
        state_range(pass, at, register_operand(value->reg), id, range);
}

static Operand load_in_test(Pass *pass, ValueId id, Progression place) {
    const Value *value = value_of(pass->ssa, id);
    Builder at = builder_in_test(pass);
    Operand copy = fresh_register(pass->function, value->reg->type.bits);
    ADD(&at,
        SPELL("ld.%s.%s", space_name(place.base->space), type_name(value->def->mnemonic->type)),
        copy, bracketed(symbol_operand(place.base), place.start));
    return copy;
}

static Operand value_in_test(Pass *pass, ValueId id);

/* The original then takes the copy's result, or the two would be rewritten in different ways and
 * ptxas would keep both. */
static Operand repeat_in_test(Pass *pass, Stmt *def) {
    Operand *operands = arena_copy(pass->scratch, def->operands, def->count * sizeof *operands);
    unsigned bits = operands->reg->type.bits;
    operands[0] = fresh_register(pass->function, bits);
    for (uint32_t i = 1; i < def->count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            operands[i].reg = value_in_test(pass, operands[i].value).reg;
    /* The original may be behind a branch that keeps 0 away. */
    if ((is_opcode(def, OP_DIV) || is_opcode(def, OP_REM)) && is_plain_register(&operands[2])) {
        Builder at = builder_in_test(pass);
        add_fact_statement(&at, CMP_NE, def->mnemonic->type, bare(operands[2]), 0);
    }
    Builder at = builder_in_test(pass);
    add_instruction(&at, def->mnemonic->text, operands, def->count);
    at = builder_after(pass->function, def);
    if (bits > 1 && !is_opcode(def, OP_MOV))
        ADD(&at, SPELL("mov.b%u", bits), bare(def->operands[0]), operands[0]);
    return operands[0];
}

/* It recurses as deep as ValueRole.depth says. */
static Operand value_in_test(Pass *pass, ValueId id) {
    ValueRole *role = &roles_of(pass)[id];
    const Value *value = value_of(pass->ssa, id);
    if (is_in_test(pass, value->def))
        return register_operand(value->reg);
    if (role->in_test.kind == OPERAND_NONE) {
        Progression place = constant_behind(pass, id);
        role->in_test =
            place.base ? load_in_test(pass, id, place) : repeat_in_test(pass, value->def);
    }
    return role->in_test;
}

static void test_value(Pass *pass, ValueId id, Finding range) {
    const Stmt *def = value_of(pass->ssa, id)->def;
    Operand copy = value_in_test(pass, id);
    bool takes_copy = !is_opcode(def, OP_LD) && !is_opcode(def, OP_MOV);
    if (!is_in_test(pass, def))
        state_range(pass, builder_in_test(pass), copy, takes_copy ? id : 0, range);
    if (is_in_test(pass, def) || !takes_copy)
        state_where_made(pass, id, range);
}

/* In 64 bits; narrow-indices makes less of it. */
static Operand bound_in_test(Pass *pass, const Bound *bound) {
    if (!bound->mnemonic && !bound->value && !bound->special)
        return integer_operand(bound->number);
    if (bound->mnemonic) {
        Operand left = bound_in_test(pass, bound->left);
        Operand right = bound_in_test(pass, bound->right);
        Builder at = builder_in_test(pass);
        return BUILD(&at, bound->mnemonic, left, right);
    }
    Operand leaf = {.kind = OPERAND_SPECIAL, .special = bound->special};
    if (bound->value) {
        leaf = value_in_test(pass, bound->value);
        /* What was known of it may have come from a branch, which the test is not below. */
        state_range(pass, builder_in_test(pass), leaf, 0, (Finding){.high = bound->number});
    }
    Builder at = builder_in_test(pass);
    if (bound->special)
        leaf = BUILD(&at, "mov.u32", leaf);
    return leaf.reg->type.bits == 64 ? leaf : BUILD(&at, "cvt.u64.u32", leaf);
}

void record_finding(Pass *pass, const Finding *finding) {
    if (!finding->bound) {
        /* In the test it would be one more condition. */
        if (value_of(pass->ssa, finding->value)->block)
            state_where_made(pass, finding->value, *finding);
    } else if (finding->bound->value) {
        test_value(pass, finding->bound->value, *finding);
    } else {
        Operand bound = bound_in_test(pass, finding->bound);
        state_range(pass, builder_in_test(pass), bound, 0, *finding);
    }
}
