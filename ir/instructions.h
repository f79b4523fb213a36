/* Operands, and the shapes of instruction that several passes look for. */
#ifndef IR_INSTRUCTIONS_H
#define IR_INSTRUCTIONS_H

#include "ir/bits.h"
#include "ir/ir.h"

static inline Operand register_operand(Register *reg) {
    return (Operand){.kind = OPERAND_REGISTER, .reg = reg};
}

static inline Operand integer_operand(int64_t number) {
    return (Operand){.kind = OPERAND_INTEGER, .number = number};
}

static inline Operand symbol_operand(Symbol *symbol) {
    return (Operand){.kind = OPERAND_SYMBOL, .symbol = symbol};
}

static inline Operand label_operand(Label *label) {
    return (Operand){.kind = OPERAND_LABEL, .label = label};
}

/* The leaf alone, without the brackets or braces that it stood in. */
static inline Operand bare(Operand operand) {
    operand.flags &= NEGATED | MINUS;
    return operand;
}

/* The same, also without its offset. */
static inline Operand base_of(Operand address) {
    address.number = 0;
    return bare(address);
}

static inline Operand bracketed(Operand base, int64_t offset) {
    base.flags = IN_BRACKETS;
    base.number = offset;
    return base;
}

static inline Operand in_braces(Operand operand, bool is_first) {
    operand.flags = IN_BRACES | (is_first ? 0 : CONTINUES);
    return operand;
}

static inline Operand negated(Operand predicate) {
    predicate.flags ^= NEGATED;
    return predicate;
}

/* A scalar register with nothing added to it. A predicate may be negated. */
static inline bool is_plain_register(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && !operand->number && !operand->selector &&
           !(operand->flags & MINUS) && operand->reg->symbol->vector == 1 && !operand->reg->pinned;
}

/* Whether this is `opcode` on integers, with `count` single operands and no modifier outside
 * `allowed`. */
bool is_integer_op(const Stmt *stmt, Opcode opcode, uint32_t count, uint32_t allowed);

/* The source of a `mov` that copies one whole operand, or NULL. */
const Operand *copy_source(const Stmt *stmt);

/* The `[base+offset]` of a load, store or atomic; NULL for any other form or instruction. */
Operand *address_of(const Stmt *stmt);

/* What a `ld` writes or a `st` reads: one leaf for each element. */
Operands data_of(const Stmt *stmt);

/* How far into the bytes of a plain load one of its results starts. */
uint32_t offset_in_load(const Stmt *load, ValueId result);

/* A `ld` or `st` with a simple address and data, not volatile or ordered. */
bool is_plain_access(const Stmt *stmt);

bool is_removable(const Stmt *stmt);

/* It computes with floats, and does not merely move their bits. */
bool is_float_arithmetic(const Stmt *stmt);

/* The pragma before a load that says that only some of its bytes matter, or NULL. */
Stmt *byte_mask_of(const Function *function, const Stmt *stmt);

/* Whether it is a `.pragma` whose text has this word. */
bool is_pragma(const Function *function, const Stmt *stmt, const char *word);

static inline uint32_t element_size(const Stmt *access) {
    return access->mnemonic->type.bits / 8U;
}

static inline uint32_t access_size(const Stmt *access) {
    return element_size(access) * access->mnemonic->vector;
}

#endif
