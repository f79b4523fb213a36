#include "check/exec/combine.h"

#include "check/exec/bits.h"
#include "check/exec/floating.h"
#include "check/exec/integer.h"
#include "ir/arena.h"

ExecValue choose_value(ExecValue condition, ExecValue a, ExecValue b) {
    if (!is_defined(condition))
        return (ExecValue){0};
    return condition.bits ? a : b;
}

ExecValue combine_values(const ExecOperation *operation, ExecValue a, ExecValue b) {
    static const struct {
        ModifierWord word;
        ExecAction action;
    } actions[] = {{WORD_AND, DO_AND}, {WORD_OR, DO_OR},   {WORD_XOR, DO_XOR},
                   {WORD_ADD, DO_ADD}, {WORD_MIN, DO_MIN}, {WORD_MAX, DO_MAX}};
    ExecValue pair[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (!has_word(operation, actions[i].word))
            continue;
        ExecOperation plain = *operation;
        ExecValue carry = {0};
        plain.action = (uint8_t)actions[i].action;
        plain.min_sources = 2;
        if (plain.action >= DO_AND)
            return bit_arithmetic(&plain, pair);
        return plain.type.kind == LANE_FLOAT ? float_arithmetic(&plain, pair, 2)
                                             : integer_arithmetic(&plain, pair, &carry);
    }
    uint64_t limit = b.bits & low_ones(operation->type.bits);
    if (has_word(operation, WORD_INC))
        return defined_if(all_defined(pair, 2), a.bits >= limit ? 0 : a.bits + 1);
    if (has_word(operation, WORD_DEC))
        return defined_if(all_defined(pair, 2), a.bits == 0 || a.bits > limit ? limit : a.bits - 1);
    return b;
}
