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

static bool reads_same(const Stmt *stmt, const Operand *inputs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Operand *own = &stmt->operands[i + 1];
        if (own->kind != inputs[i].kind || own->number != inputs[i].number ||
            (own->kind != OPERAND_INTEGER && own->reg != inputs[i].reg) ||
            ((own->flags ^ inputs[i].flags) & NEGATED))
            return false;
    }
    return true;
}

Operand compute_in_test(Pass *pass, const char *mnemonic, unsigned bits, const Operand *inputs,
                        uint32_t count) {
    Builder at = builder_in_test(pass);
    const Stmt *stmt = at.after;
    for (int steps = 0; stmt && steps < LONGEST_TEST_SEARCHED; stmt = stmt->prev, steps++)
        if (stmt->kind == STMT_INSTR && stmt->count == count + 1 && !stmt->is_fact &&
            stmt->operands->reg->type.bits == bits && reads_same(stmt, inputs, count) &&
            strcmp(stmt->mnemonic->text, mnemonic) == 0)
            return bare(stmt->operands[0]);
    Operand *all = NEW_ARRAY(pass->scratch, Operand, count + 1);
    all[0] = fresh_register(pass->function, bits);
    memcpy(all + 1, inputs, count * sizeof *all);
    add_instruction(&at, mnemonic, all, count + 1);
    return all[0];
}

static Operand load_in_test(Pass *pass, ValueId id, Progression place) {
    const Value *value = value_of(pass->ssa, id);
    Type type = value->def->mnemonic->type;
    return compute_in_test(pass, SPELL("ld.%s.%s", space_name(place.base->space), type_name(type)),
                           value->reg->type.bits,
                           OPERANDS(bracketed(symbol_operand(place.base), place.start)));
}

/* The original then takes the copy's result, or the two would be rewritten in different ways and
 * ptxas would keep both. */
static Operand repeat_in_test(Pass *pass, Stmt *def) {
    Operand *operands = arena_copy(pass->scratch, def->operands, def->count * sizeof *operands);
    unsigned bits = operands->reg->type.bits;
    for (uint32_t i = 1; i < def->count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            operands[i].reg = value_in_test(pass, operands[i].value).reg;
    /* The original may be behind a branch that keeps 0 away. */
    if ((is_opcode(def, OP_DIV) || is_opcode(def, OP_REM)) && is_plain_register(&operands[2])) {
        Builder at = builder_in_test(pass);
        add_fact_statement(&at, CMP_NE, def->mnemonic->type, bare(operands[2]), 0);
    }
    Operand copy = compute_in_test(pass, def->mnemonic->text, bits, operands + 1, def->count - 1);
    Builder at = builder_after(pass->function, def);
    if (bits > 1 && !is_opcode(def, OP_MOV))
        ADD(&at, SPELL("mov.b%u", bits), bare(def->operands[0]), copy);
    return copy;
}

/* It recurses as deep as ValueRole.depth says. */
Operand value_in_test(Pass *pass, ValueId id) {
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
        return compute_in_test(pass, bound->mnemonic, 64, OPERANDS(left, right));
    }
    Operand leaf = {.kind = OPERAND_SPECIAL, .special = bound->special};
    if (bound->value) {
        leaf = value_in_test(pass, bound->value);
        /* What was known of it may have come from a branch, which the test is not below. */
        state_range(pass, builder_in_test(pass), leaf, 0, (Finding){.high = bound->number});
    }
    if (bound->special)
        leaf = compute_in_test(pass, "mov.u32", 32, OPERANDS(leaf));
    return leaf.reg->type.bits == 64 ? leaf
                                     : compute_in_test(pass, "cvt.u64.u32", 64, OPERANDS(leaf));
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

void require(Pass *pass, Operand predicate, const char *words) {
    FastPath *fast_path = pass->fast_path;
    Builder at = builder_in_test(pass);
    BUILD(&at, "mov.pred", predicate);
    at.after->is_fact = true;
    if (words)
        PUSH(fast_path->arena, fast_path->requirements,
             arena_format(fast_path->arena, "%s", words));
}
