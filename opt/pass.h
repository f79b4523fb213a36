/* What a pass works with.
 *
 * A pass reads the CFG, the SSA and the analyses of one function, which are current when it starts.
 * It edits through opt/edit.h. They then go on describing the function as it was: new statements
 * have no values. The pipeline rebuilds them, and repeats the passes until none changes anything,
 * so every rewrite must make progress that no other undoes. */
#ifndef OPT_PASS_H
#define OPT_PASS_H

#include "ir/callgraph.h"
#include "ir/ssa.h"
#include "opt/optimizer.h"

/* Each is made on first use; see opt/analysis/. */
typedef struct Analyses {
    struct Progressions *progressions;
    struct Ranges *ranges;
    struct Frames *frames;
    struct Origins *origins;
    struct Numbering *numbering;
    struct Pressure *pressure;
    bool *varies;
} Analyses;

/* What is known of a function outside its own turn in the pipeline. */
typedef struct FunctionFacts {
    bool decided, left_alone;
    uint64_t turn_ended, changed_at; /* by Optimizer.rewrites */
    bool wants_another_turn;         /* a caller's pass changed it, or made it */
    const char *demangled;
    uint32_t missed_counts[PASS_COUNT];
    LIST(Remark) missed;
    const struct Summary *summary;
    struct Reader *readers;
    uint8_t *argument_spaces;
} FunctionFacts;

struct Optimizer {
    Module *module;
    const Settings *settings;
    Report *report;
    LIST(FunctionFacts *) facts; /* by function id */
    bool *glob_matched;          /* the --skip globs, then the --restrict rules */
    const CallGraph *calls;      /* NULL while the module is still being parsed */
    bool has_calling_kernel;     /* if not, no pass gains from a summary */
    uint64_t rewrites;
};

struct Pass {
    Optimizer *optimizer;
    Module *module;
    Function *function;
    uint32_t assumptions;
    Arena *arena;   /* for the analyses */
    Arena *scratch; /* released when the pass ends */
    const Cfg *cfg;
    const Ssa *ssa;
    Analyses analyses;

    int depth; /* of the calls that led to analysing this function */
    const PassInfo *info;
    bool changed;
    bool stale; /* more changed than mnemonics that no analysis tells apart */
    size_t applied;
    struct Missed *missed;
};

/* pass.c */
FunctionFacts *facts_of(Optimizer *optimizer, const Function *function);

/* Analyses a function in `arena`. False if no pass can reason about it, or it is too tangled. */
bool pass_open(Pass *pass, Optimizer *optimizer, Function *function, Arena *arena);

/* Whether the body in this module is the one that a call will run. */
bool is_final(const Optimizer *optimizer, const Function *callee);

/* Call before each rewrite; it is off if this returns false (--max-rewrites). */
bool begin_rewrite(Pass *pass, const Stmt *at, const char *what);

/* The same for each step of a rewrite that cannot stop halfway: once `begun`, it is always true. */
bool join_rewrite(Pass *pass, bool *begun, const Stmt *at, const char *what);
void remark_missed(Pass *pass, const Stmt *at, const char *why, const Stmt *cause);
void add_remark(Optimizer *optimizer, Remark remark);
Site site_of(const Function *function, const Stmt *stmt);

/* What a pass could not do in its latest run; earlier runs saw code that has since changed. */
typedef struct Missed {
    Arena *arena;
    size_t count;
    LIST(Remark) remarks;
} Missed;

/* selection.c: whether the passes may change the function. Says why not, once. */
bool may_optimize(Optimizer *optimizer, Function *function);
void warn_of_unused_requests(Optimizer *optimizer);

static inline const Value *value_of(const Pass *pass, ValueId id) {
    return &pass->ssa->values[id];
}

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

/* instructions.c */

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

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t low_mask(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* The greatest power of two that divides `value`, which must not be 0. */
static inline uint64_t lowest_bit(uint64_t value) {
    return value & -value;
}

#define EACH_BIT(bit, set)                                                                         \
    for (uint64_t bit##_left = (set), (bit) = 0;                                                   \
         bit##_left && ((bit) = (uint64_t)__builtin_ctzll(bit##_left), true);                      \
         bit##_left &= bit##_left - 1)

#endif
