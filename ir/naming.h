/* Which names new code may use, and names that nothing uses yet. */
#ifndef IR_NAMING_H
#define IR_NAMING_H

#include "ir/instructions.h"

/* Whether writing the name in `at` would mean this symbol, or this label. */
bool can_name(const Function *function, const Symbol *symbol, const Stmt *at);
bool can_jump_to(const Function *function, const Label *label, const Stmt *at);

/* A register of the function's outermost scope; 1 bit for a predicate. */
Operand fresh_register(Function *function, unsigned bits);

/* Whether a fresh register of its width can stand for this one. */
static inline bool can_be_fresh(const Register *reg) {
    return reg->symbol->vector == 1 && !reg->pinned &&
           (reg->type.bits == 1 || (reg->type.bits >= 16 && reg->type.bits <= 64));
}

/* For the next symbol that the function gets. */
Name *fresh_name(Function *function);

/* A label that has yet to be placed. */
Label *fresh_label(Function *function);

#endif
