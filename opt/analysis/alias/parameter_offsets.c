#include "opt/analysis/alias/parameter_offsets.h"

#include "opt/analysis/scalar/scalars.h"

typedef struct OffsetSearch {
    Pass *pass;
    const Symbol *parameter;
    int steps_left; /* also bounds the recursion */
    Interval found;
    bool has_found;
} OffsetSearch;

/* Gathers the offsets into the parameter that `address + added` may have. False if it loses track.
 */
static bool find_offsets(OffsetSearch *search, const Operand *address, const Stmt *at,
                         Interval added) {
    Pass *pass = search->pass;
    Progression exact = progression_at(scalars_of(pass), address, at);
    if (exact.known && exact.base && !exact.loop) {
        added = interval_add(added, interval_of(exact.start), 64);
        if (exact.base == search->parameter) {
            search->found = search->has_found ? interval_join(search->found, added, 64) : added;
            search->has_found = true;
        }
        return true;
    }
    if (address->kind != OPERAND_REGISTER || --search->steps_left < 0)
        return false;
    added = interval_add(added, interval_of(address->number), 64);
    const Value *value = value_of(pass->ssa, address->value);
    const Stmt *def = definition_of(pass->ssa, address->value);
    for (uint32_t i = 0; value->kind == VALUE_PHI && i < value->input_count; i++) {
        Operand input = {.flags = IS_READ,
                         .kind = OPERAND_REGISTER,
                         .value = value->inputs[i],
                         .reg = value->reg};
        if (!find_offsets(search, &input, pass->cfg->blocks[value->block].first, added))
            return false;
    }
    if (!def || value->reg->type.bits != 64)
        return value->kind == VALUE_PHI;
    if (is_integer_op(def, OP_CVTA, 2, MOD_TO))
        return find_offsets(search, &def->operands[1], def, added);
    if (is_integer_op(def, OP_SELP, 4, 0))
        return find_offsets(search, &def->operands[1], def, added) &&
               find_offsets(search, &def->operands[2], def, added);
    Linear sum;
    if (!as_linear(def, &sum))
        return false;
    uint32_t base = is_opcode(def, OP_MAD);
    if (!is_whole(&sum, base))
        return false;
    if (sum.count > 1)
        added = interval_add(added, addend_range(scalars_of(pass), def, &sum, 1 - base), 64);
    return find_offsets(search, sum.addends[base].operand, def, added);
}

Interval offsets_into(Pass *pass, const Stmt *load, const Symbol *parameter) {
    OffsetSearch search = {pass, parameter, LONGEST_CHAIN};
    return find_offsets(&search, address_of(load), load, interval_of(0)) && search.has_found
               ? search.found
               : interval_any(64);
}
