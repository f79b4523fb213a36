/* The only way in which passes change statements. Each call leaves valid PTX to print. */
#ifndef OPT_EDIT_H
#define OPT_EDIT_H

#include "ir/opcodes.h"
#include "opt/instructions.h"

/* A place to add statements; it moves on past each one added. */
typedef struct Cursor {
    Pass *pass;
    Stmt *after;
    const Stmt *like; /* new statements take its scope, and its place in the source */
    bool guarded;     /* then they also take `guard` */
    Operand guard;
} Cursor;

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

static inline Operand negated(Operand predicate) {
    predicate.flags ^= NEGATED;
    return predicate;
}

const Mnemonic *mnemonic_of(Pass *pass, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The mnemonic with `removed` (which may be NULL) taken out, and `added` put in its place, or else
 * after the modifier `after`, or else after the opcode. Modifiers are written without the dot. */
const Mnemonic *mnemonic_with(Pass *pass, const Mnemonic *mnemonic, const char *removed,
                              const char *added, const char *after);

/* A register of the function's outermost scope that nothing uses yet; 1 bit for a predicate. */
Operand fresh_register(Pass *pass, unsigned bits);

/* Whether writing the name in `at` would mean this symbol. */
bool can_name(const Pass *pass, const Symbol *symbol, const Stmt *at);

/* An operand for `to` that holds what `operand` read or wrote in `from`, which dominates `to` and
 * does not write it under a guard. It is the same register if that still holds the value, is
 * visible there and fits any type; otherwise a copy is made at `from`. */
Operand carry_operand(Pass *pass, Stmt *from, const Operand *operand, const Stmt *to);

/* Whether a used_bytes_mask pragma says that only some of the loaded bytes matter. */
bool has_byte_mask(const Pass *pass, const Stmt *load);

Cursor cursor_before(Pass *pass, Stmt *stmt);
Cursor cursor_after(Pass *pass, Stmt *stmt);
Cursor cursor_at_start(Pass *pass, const Block *block); /* before its first instruction */
Cursor cursor_at_end(Pass *pass, const Block *block);   /* before its terminator, after all else */

/* Runs exactly when control passes from `from` to `to`; see can_add_on_edge. */
Cursor cursor_on_edge(Pass *pass, const Block *from, const Block *to);
bool can_add_on_edge(const Block *from);

/* Copies the guard of `stmt`, which the new statements must not write. */
Cursor with_guard_of(Cursor cursor, const Stmt *stmt);

Stmt *add_instruction(Cursor *cursor, const Mnemonic *mnemonic, const Operand *operands,
                      uint32_t count);

#define OPERANDS(...) (const Operand[]){__VA_ARGS__}, COUNT_OF(((const Operand[]){__VA_ARGS__}))
#define ADD(cursor, mnemonic, ...) add_instruction(cursor, mnemonic, OPERANDS(__VA_ARGS__))

/* Adds `mnemonic fresh, operands...` and returns the fresh register. */
Operand add_computation(Cursor *cursor, unsigned bits, const Mnemonic *mnemonic,
                        const Operand *operands, uint32_t count);
#define COMPUTE(cursor, bits, mnemonic, ...)                                                       \
    add_computation(cursor, bits, mnemonic, OPERANDS(__VA_ARGS__))

/* The register width that holds an element of `type` in memory. */
static inline unsigned holding_bits(Type type) {
    return type.bits < 16 ? 16 : type.bits;
}

/* These move an element between a register of holding_bits and the data operand of an access of
 * `type`, extending or cutting it as the access would. */
void add_loaded_copy(Cursor *cursor, Type type, Operand destination, Operand held);
void add_stored_copy(Cursor *cursor, Type type, Operand held, Operand source);

void set_mnemonic(Pass *pass, Stmt *stmt, const Mnemonic *mnemonic);
void set_operand(Pass *pass, Stmt *stmt, Operand *operand,
                 Operand replacement);                           /* keeps brackets */
void set_guard_of(Pass *pass, Stmt *stmt, const Operand *guard); /* NULL for none */
void replace_instruction(Pass *pass, Stmt *stmt, const Mnemonic *mnemonic, const Operand *operands,
                         uint32_t count);
#define REPLACE(pass, stmt, mnemonic, ...)                                                         \
    replace_instruction(pass, stmt, mnemonic, OPERANDS(__VA_ARGS__))
void remove_statement(Pass *pass, Stmt *stmt);

/* clone.c. A function with variables of static lifetime cannot be cloned. */
bool can_clone(const Function *function);
Function *clone_function(Module *module, Function *original);

#endif
