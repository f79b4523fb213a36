/* What --verify-each checks after every pass. */
#ifndef IR_VERIFY_H
#define IR_VERIFY_H

#include "ir/ssa.h"

/* Each returns NULL, or what is wrong and where: with the statements and their SSA, and with the
 * types of the operands. */
const char *verify_structure(Arena *arena, const Ssa *ssa, const Stmt **where);
const char *verify_types(const Function *function, const Stmt **where);

#endif
