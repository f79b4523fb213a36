/* What the executor reads off a module's declarations and literals. */
#ifndef CHECK_EXEC_SYMBOLS_H
#define CHECK_EXEC_SYMBOLS_H

#include "check/exec/operation.h"
#include "ir/ir.h"

/* The bits of a literal where a `type` is expected. */
uint64_t literal_as_type(const Operand *literal, ExecType type);

/* The size of a parameter or variable, whether it lives in memory or in a register. */
uint64_t declared_size(const Symbol *symbol);

/* How many of the executor's 64-bit slots a declared register takes. */
static inline uint32_t slots_in(const Symbol *symbol) {
    return symbol->vector * (symbol->type.bits > 64 ? 2U : 1U);
}

/* The module's variable or function of this name, or NULL. */
const Symbol *find_module_symbol(const Module *module, const char *name);

#endif
