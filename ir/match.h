/* Looking from an operand to what computes it.
 *
 * A pattern names an integer or predicate instruction that has no modifier, and what its inputs
 * are:
 *
 *     if (MATCH(ssa, stmt, OP_AND, RESULT_OF(&shift, OP_SHR, REGISTER(&x), CONSTANT(&count)),
 *               CONSTANT(&mask)))
 *
 * Both orders are tried where the opcode commutes. What a failed match captured means nothing. */
#ifndef IR_MATCH_H
#define IR_MATCH_H

#include "ir/instructions.h"
#include "ir/ssa.h"

/* The instruction that alone computes the value, if it has one plain result; else NULL. */
static inline Stmt *definition_of(const Ssa *ssa, ValueId id) {
    const Value *value = value_of(ssa, id);
    if (value->kind != VALUE_RESULT || value->input_count)
        return NULL;
    const Stmt *def = value->def;
    bool single = def->count < 2 || !(def->operands[1].flags & CONTINUES);
    return single && is_plain_register(def->operands) ? value->def : NULL;
}

/* Looks through copies of whole registers. */
ValueId strip_copies(const Ssa *ssa, ValueId id);

/* An integer literal, also behind copies, sign-extended from `bits`. */
bool constant_of(const Ssa *ssa, const Operand *operand, unsigned bits, int64_t *constant);

/* The integer `setp` with one result and two inputs that computes a predicate, or NULL. */
const Stmt *integer_comparison(const Ssa *ssa, ValueId predicate);

/* One field says which kind it is, and takes what matched; with none set, anything matches. */
typedef struct Pattern {
    Operand **reg;
    int64_t *constant;
    Stmt **def; /* with the next three */
    Opcode opcode;
    const struct Pattern *inputs;
    uint32_t count;
} Pattern;

bool match_inputs(const Ssa *ssa, const Stmt *stmt, const Pattern *inputs, uint32_t count);

#define PATTERNS(...) (const Pattern[]){__VA_ARGS__}, COUNT_OF(((const Pattern[]){__VA_ARGS__}))
#define ANYTHING ((Pattern){0})
#define REGISTER(operand) ((Pattern){.reg = (operand)})    /* a plain one */
#define CONSTANT(number) ((Pattern){.constant = (number)}) /* as wide as the opcode reads it */
#define RESULT_OF(stmt, opcode, ...) ((Pattern){.def = (stmt), opcode, PATTERNS(__VA_ARGS__)})
#define MATCH(ssa, stmt, opcode, ...)                                                              \
    (is_opcode(stmt, opcode) && match_inputs(ssa, stmt, PATTERNS(__VA_ARGS__)))

#endif
