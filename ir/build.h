/* Making statements.
 *
 *     Builder at = builder_before(function, stmt);
 *     Operand wide = BUILD(&at, "mul.wide.u32", index, integer_operand(4));
 *     ADD(&at, "st.global.u32", bracketed(BUILD(&at, "add.s64", base, wide), 0), value);
 */
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "ir/edit.h"
#include "ir/match.h"
#include "ir/naming.h"

/* A place to add statements; it moves on past each one added. */
typedef struct Builder {
    Function *function;
    Stmt *after;
    const Stmt *like; /* new statements take its scope, and its line in messages */
    Operand guard;    /* new instructions take it, unless it is OPERAND_NONE */
} Builder;

Builder builder_before(Function *function, Stmt *stmt);
Builder builder_after(Function *function, Stmt *stmt);

/* Copies the guard of `stmt`, which the new instructions must not write. */
Builder with_guard_of(Builder at, const Stmt *stmt);

/* Adds a statement that has the builder's place, and all else from `model`. */
Stmt *add_statement(Builder *at, Stmt model);

#define ADD(at, mnemonic, ...) add_instruction(at, mnemonic, OPERANDS(__VA_ARGS__))
Stmt *add_instruction(Builder *at, const char *mnemonic, const Operand *operands, uint32_t count);

/* Adds `mnemonic result, inputs...` and returns the result, a fresh register. */
#define BUILD(at, mnemonic, ...) build(at, mnemonic, OPERANDS(__VA_ARGS__))
Operand build(Builder *at, const char *mnemonic, const Operand *inputs, uint32_t count);

/* The low 32 bits of a 64-bit register or literal. */
Operand low_half(Builder *at, Operand wide);

/* Returns the instruction in its new place, where each of its names must mean what it does now. It
 * keeps its text, its guard and its `.loc`. */
Stmt *move_instruction(Builder *to, Stmt *stmt);

/* The register width that holds an element of `type`. */
static inline unsigned holding_bits(Type type) {
    return type.bits == 8 ? 16 : type.bits;
}

/* These move an element between a register of holding_bits and the data operand of an access of
 * `type`, extending or cutting it as the access would. */
void add_loaded_copy(Builder *at, Type type, Operand destination, Operand held);
void add_stored_copy(Builder *at, Type type, Operand held, Operand source);

/* An operand for `to` that holds what `operand` read or wrote in `from`, which dominates `to` and
 * does not write it under a guard. It is the same register if that still holds the value, is
 * visible there and fits any type; otherwise a copy is made at `from`. */
Operand carry_operand(const Ssa *ssa, Stmt *from, const Operand *operand, const Stmt *to);

#endif
