/* The types of operands, from the opcode table (PTX ISA, section 9.4). */
#ifndef IR_TYPING_H
#define IR_TYPING_H

#include "ir/ir.h"

/* Of the comma-separated operand at `position`; the instruction's own where the table is silent. */
Type operand_type(const Mnemonic *mnemonic, uint32_t position);

/* NULL, or how an operand does not fit its instruction. */
const char *typing_fault(const Stmt *stmt);

#endif
