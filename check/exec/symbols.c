#include "check/exec/symbols.h"

#include "ir/names.h"

#include "check/exec/floats.h"

#include <string.h>

uint64_t literal_as_type(const Operand *literal, ExecType type) {
    uint64_t bits = (uint64_t)literal->number;
    if (type.kind == LANE_PREDICATE)
        return bits != 0;
    if (literal->kind != OPERAND_F64 || exec_type_bits(type) == 64)
        return bits;
    FloatFormat format = type.kind == LANE_FLOAT ? type.format : FORMAT_F32;
    return float_encode(float_decode(bits, FORMAT_F64), format, ROUND_NEAREST);
}

uint64_t declared_size(const Symbol *symbol) {
    if (symbol->space == SPACE_REG)
        return ((uint64_t)symbol->type.bits + 7) / 8 * symbol->vector;
    return symbol->size;
}

const Symbol *find_module_symbol(const Module *module, const char *name) {
    const Name *found = name_find(module, name, strlen(name));
    return found && found->symbol && found->symbol->role == ROLE_MODULE ? found->symbol : NULL;
}
