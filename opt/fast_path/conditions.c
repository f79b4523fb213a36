#include "opt/fast_path/conditions.h"

#include "opt/analysis/scalar/scalars.h"
#include "opt/needs/entry.h"

static unsigned width_of(const Pass *pass, ValueId id) {
    return value_of(pass->ssa, id)->reg->type.bits;
}

static Condition condition_of(Pass *pass, const Stmt *fact) {
    if (is_opcode(fact, OP_MOV))
        return (Condition){strip_copies(pass->ssa, fact->operands[1].value), 1, 1};
    Type type = fact->mnemonic->type;
    Compare compare = fact->mnemonic->compare;
    uint64_t number = (uint64_t)fact->operands[2].number & low_mask(type.bits);
    Condition condition = {
        strip_copies(pass->ssa, fact->operands[1].value),
        compare == CMP_LE ? 0 : number + (compare == CMP_NE),
        compare == CMP_LE || compare == CMP_EQ
            ? number
            : low_mask(type.bits - (compare == CMP_GE && type.kind == CLASS_SIGNED))};
    const Stmt *def = definition_of(pass->ssa, condition.value);
    if (def && strcmp(def->mnemonic->text, "cvt.u64.u32") == 0 &&
        is_plain_register(&def->operands[1]) && def->operands[1].reg->type.bits == 32 &&
        condition.low <= UINT32_MAX) {
        condition.value = strip_copies(pass->ssa, def->operands[1].value);
        condition.high = condition.high < UINT32_MAX ? condition.high : UINT32_MAX;
    }
    return condition;
}

/* The earliest of equal values stands for them, since no fact about the others went into it. */
static void merge(Pass *pass, ConditionList *conditions, Condition condition) {
    Scalars *scalars = scalars_of(pass);
    EACH_OF (other, *conditions)
        if (width_of(pass, other->value) == width_of(pass, condition.value) &&
            sums_equal(sum_of(scalars, other->value), sum_of(scalars, condition.value))) {
            other->value = other->value < condition.value ? other->value : condition.value;
            other->low = other->low > condition.low ? other->low : condition.low;
            other->high = other->high < condition.high ? other->high : condition.high;
            return;
        }
    PUSH(pass->scratch, *conditions, condition);
}

/* Opens the ends that the value keeps to anyway, and returns whether one is left. */
static bool can_fail(Pass *pass, Condition *condition) {
    Type type = {CLASS_UNSIGNED, (uint8_t)width_of(pass, condition->value)};
    if (type.bits == 1)
        return true;
    Interval range = interval_as(own_range(scalars_of(pass), condition->value), type);
    if (range.low >= 0 && (uint64_t)range.low >= condition->low)
        condition->low = 0;
    if (range.low >= 0 && (uint64_t)range.high <= condition->high)
        condition->high = low_mask(type.bits);
    return condition->low || condition->high < low_mask(type.bits);
}

ConditionList take_conditions(Pass *pass) {
    ConditionList all = {0};
    ConditionList left = {0};
    EACH_IN_BLOCK (stmt, pass->cfg->blocks)
        if (stmt->is_fact)
            merge(pass, &all, condition_of(pass, stmt));
    EACH_OF (condition, all)
        if (can_fail(pass, condition))
            PUSH(pass->scratch, left, *condition);
    EACH_INSTR (stmt, pass->function)
        if (stmt->is_fact)
            remove_statement(pass->function, stmt);
    return left;
}

/* Words that must be 0, or have no sign, are joined by `or` and compared once. */
typedef struct Test {
    Builder *at;
    Operand fails, zeros, signs;
} Test;

static void gather(Test *test, Operand *all, const char *mnemonic, Operand one) {
    *all = all->kind ? BUILD(test->at, mnemonic, *all, one) : one;
}

static void fail_if(Test *test, const char *compare, char sign, Operand value, uint64_t number) {
    Operand fails = BUILD(test->at, SPELL("setp.%s.%c%u", compare, sign, value.reg->type.bits),
                          value, integer_operand((int64_t)number));
    gather(test, &test->fails, "or.pred", fails);
}

static void add_condition(Test *test, Operand value, uint64_t low, uint64_t high) {
    if (value.reg->type.bits == 1) {
        gather(test, &test->fails, "or.pred", BUILD(test->at, "not.pred", value));
        return;
    }
    if (low == high) {
        fail_if(test, "ne", 'u', value, low);
        return;
    }
    if (value.reg->type.bits == 64 && high <= UINT32_MAX && low <= high) {
        Operand upper = BUILD(test->at, "shr.u64", value, integer_operand(32));
        gather(test, &test->zeros, "or.b32", low_half(test->at, upper));
        value = low_half(test->at, value);
    }
    unsigned bits = value.reg->type.bits;
    if (bits == 32 && high == INT32_MAX && !low) {
        gather(test, &test->signs, "or.b32", value);
    } else if (high == low_mask(bits - 1) && low <= high) {
        fail_if(test, "lt", 's', value, low);
    } else {
        if (low)
            fail_if(test, "lt", 'u', value, low);
        if (high < low_mask(bits))
            fail_if(test, "gt", 'u', value, high);
    }
}

Operand build_test(Pass *pass, Builder *at, ConditionList conditions) {
    Test test = {at};
    EACH_OF (condition, conditions)
        add_condition(&test, register_operand(value_of(pass->ssa, condition->value)->reg),
                      condition->low, condition->high);
    if (test.zeros.kind)
        fail_if(&test, "ne", 'u', test.zeros, 0);
    if (test.signs.kind)
        fail_if(&test, "lt", 's', test.signs, 0);
    return test.fails;
}
