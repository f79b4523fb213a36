/* The shapes of instruction that several passes look for. */
#ifndef OPT_INSTRUCTIONS_H
#define OPT_INSTRUCTIONS_H

#include "opt/bits.h"
#include "opt/pass.h"

/* A scalar register with nothing added to it. A predicate may be negated. */
static inline bool is_plain_register(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && !operand->number && !operand->selector &&
           !(operand->flags & MINUS) && operand->reg->symbol->vector == 1 && !operand->reg->pinned;
}

/* The instruction that alone computes the value, if it has one plain result; else NULL. */
static inline Stmt *definition_of(const Pass *pass, ValueId id) {
    const Value *value = value_of(pass, id);
    if (value->kind != VALUE_RESULT || value->input_count)
        return NULL;
    const Stmt *def = value->def;
    bool single = def->count < 2 || !(def->operands[1].flags & CONTINUES);
    return single && is_plain_register(def->operands) ? value->def : NULL;
}

/* Whether this is `opcode` on integers, with `count` single operands and no modifier outside
 * `allowed`. */
bool is_integer_op(const Stmt *stmt, Opcode opcode, uint32_t count, uint32_t allowed);

/* The source of a `mov` that copies one whole operand, or NULL. */
const Operand *copy_source(const Stmt *stmt);

/* An integer literal, also behind copies, sign-extended from `bits`. */
bool constant_of(const Pass *pass, const Operand *operand, unsigned bits, int64_t *constant);

/* Looks through copies of whole registers. */
ValueId strip_copies(const Pass *pass, ValueId id);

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

static inline uint32_t element_size(const Stmt *access) {
    return access->mnemonic->type.bits / 8U;
}

static inline uint32_t access_size(const Stmt *access) {
    return element_size(access) * access->mnemonic->vector;
}

#endif
