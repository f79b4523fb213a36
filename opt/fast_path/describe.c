#include "opt/fast_path/describe.h"

#include "opt/needs/roles.h"

#include <inttypes.h>

enum { MOST_OPERATIONS_NAMED = 12 };

typedef struct Writer {
    Pass *pass;
    int operations_left;
} Writer;

static const char *describe_value(Writer *writer, ValueId id, bool is_nested);

static const char *describe_operand(Writer *writer, const Operand *operand, bool is_nested) {
    if (operand->kind == OPERAND_INTEGER)
        return arena_format(writer->pass->scratch, "%" PRId64, operand->number);
    return operand->kind == OPERAND_SPECIAL ? operand->special->name
                                            : describe_value(writer, operand->value, is_nested);
}

const char *describe_word(Arena *arena, const Symbol *symbol, int64_t offset, uint32_t size) {
    const char *name = symbol->role == ROLE_INPUT ? arena_format(arena, "param%u", symbol->position)
                                                  : symbol->name->text;
    return symbol->size == size ? name : arena_format(arena, "%s[+%" PRId64 "]", name, offset);
}

static const char *describe_value(Writer *writer, ValueId id, bool is_nested) {
    static const char *const signs[OP_XOR + 1] = {
        [OP_ADD] = "+", [OP_SUB] = "-", [OP_MUL] = "*",  [OP_MAD] = "*",  [OP_DIV] = "/",
        [OP_REM] = "%", [OP_AND] = "&", [OP_SHL] = "<<", [OP_SHR] = ">>", [OP_OR] = "|"};
    Arena *arena = writer->pass->scratch;
    const Stmt *def = value_of(writer->pass->ssa, id)->def;
    const Mnemonic *mnemonic = def->mnemonic;
    if (is_opcode(def, OP_LD))
        return describe_word(arena, address_of(def)->symbol, address_of(def)->number,
                             element_size(def));
    if (is_opcode(def, OP_MOV) || is_opcode(def, OP_CVT))
        return describe_operand(writer, &def->operands[1], is_nested);
    if (--writer->operations_left < 0)
        return "...";
    const char *sign = mnemonic->modifiers & MOD_HI ? NULL : signs[mnemonic->opcode];
    const char *text = describe_operand(writer, &def->operands[1], sign != NULL);
    for (uint32_t i = 2; i < def->count; i++)
        text = arena_format(arena, sign ? "%s %s %s" : "%s%s %s", text,
                            !sign    ? ","
                            : i == 2 ? sign
                                     : "+",
                            describe_operand(writer, &def->operands[i], sign != NULL));
    return !sign       ? arena_format(arena, "%s(%s)", mnemonic->text, text)
           : is_nested ? arena_format(arena, "(%s)", text)
                       : text;
}

static const char *describe_high(Arena *arena, uint64_t high) {
    if (high > UINT16_MAX && has_one_bit_at_most(high + 1))
        return arena_format(arena, " < 2^%u", bits_of(high));
    return high > UINT16_MAX && has_one_bit_at_most(high)
               ? arena_format(arena, " <= 2^%u", bits_of(high) - 1)
               : arena_format(arena, " <= %" PRIu64, high);
}

static const char *describe_condition(Pass *pass, Condition condition) {
    Arena *arena = pass->scratch;
    unsigned bits = value_of(pass->ssa, condition.value)->reg->type.bits;
    const char *value =
        describe_value(&(Writer){pass, MOST_OPERATIONS_NAMED}, condition.value, false);
    if (condition.low == condition.high)
        return arena_format(arena, "%s == %" PRId64, value, sign_extend(condition.low, bits));
    return arena_format(arena, "%" PRIu64 " <= %s%s", condition.low, value,
                        condition.high == low_mask(bits) ? ""
                                                         : describe_high(arena, condition.high));
}

const char *describe_conditions(Pass *pass, ConditionList conditions) {
    const char *text = "";
    EACH_POINTER (words, pass->fast_path->requirements)
        text = arena_format(pass->scratch, "%s%s%s", text, *text ? " and " : "", words);
    EACH_OF (condition, conditions)
        if (value_of(pass->ssa, condition->value)->reg->type.bits > 1)
            text = arena_format(pass->scratch, "%s%s%s", text, *text ? " and " : "",
                                describe_condition(pass, *condition));
    return text;
}
