/* Changing statements where they stand. Each call leaves valid PTX to print.
 *
 * The CFG and the SSA go on describing the function as it was: new operands have no values. */
#ifndef IR_EDIT_H
#define IR_EDIT_H

#include "ir/instructions.h"

enum { LONGEST_SPELLING = 96 };

/* A mnemonic's text from a format; it lasts until the end of the caller's block. */
#define SPELL(...) spell((char[LONGEST_SPELLING]){""}, __VA_ARGS__)
const char *spell(char *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether the module's .version and .target allow this mnemonic. */
bool is_available(Module *module, const char *mnemonic);

void set_mnemonic(Function *function, Stmt *stmt, const char *mnemonic);

/* Takes `removed` out, and puts `added` in its place, or else after the modifier `after`, or else
 * after the opcode. Each is written without its dot, and may be NULL. */
void set_modifier(Function *function, Stmt *stmt, const char *removed, const char *added,
                  const char *after);

/* The brackets or braces around the operand stay. */
void set_operand(Function *function, Stmt *stmt, Operand *operand, Operand replacement);
void set_guard_of(Function *function, Stmt *stmt, const Operand *guard); /* NULL for none */

#define OPERANDS(...) (const Operand[]){__VA_ARGS__}, COUNT_OF(((const Operand[]){__VA_ARGS__}))
#define REPLACE(function, stmt, mnemonic, ...)                                                     \
    replace_instruction(function, stmt, mnemonic, OPERANDS(__VA_ARGS__))
void replace_instruction(Function *function, Stmt *stmt, const char *mnemonic,
                         const Operand *operands, uint32_t count);

void remove_statement(Function *function, Stmt *stmt);

#endif
