/* How a pass asks for a fact, without caring whether it is proved or tested.
 *
 *     Needs needs = needs_at(pass, division);
 *     need_range(&needs, dividend, 0, INT32_MAX);
 *     need_range(&needs, divisor, 1, INT32_MAX);
 *     if (granted(&needs, saved)) ...
 *
 * Granting may add statements, but edits none. So a pass first asks for all that it needs, and
 * skips what is_open_to_rewrite refuses; then it edits. */
#ifndef OPT_NEEDS_NEEDS_H
#define OPT_NEEDS_NEEDS_H

#include "opt/needs/bounds.h"

typedef struct Needs {
    Proof proof;
    const Stmt *at;
    bool has_failed;
} Needs;

Needs needs_at(Pass *pass, const Stmt *at);

/* Of an operand of the statement, as an unsigned number of its register's width. */
void need_range(Needs *needs, const Operand *operand, int64_t low, int64_t high);

/* The same of a value whose definition dominates the statement. */
void need_value_in(Needs *needs, ValueId id, int64_t low, int64_t high);

/* Whether all that was asked for holds. What it takes is added to the kernel's test, if there is
 * one and that pays for a rewrite that saves so many instructions. */
Grounds granted(Needs *needs, int saved);

/* An instruction that the analyses describe, and that is not itself the record of a fact. */
static inline bool is_open_to_rewrite(const Stmt *stmt) {
    return stmt->count > 1 && is_plain_register(stmt->operands) && stmt->operands->value &&
           (stmt->operands->flags & IS_WRITTEN) && !(stmt->operands[1].flags & CONTINUES) &&
           !stmt->is_fact;
}

/* Whether the 64-bit inputs may be cut to 32 bits, and so be taken for indices from then on. A
 * number that is small may still be the distance to another buffer. */
bool may_become_indices(Pass *pass, const Stmt *stmt);

/* What a rewrite may assume of the instruction's result. A test must compute what it tests as if
 * it knew nothing of it. */
Interval result_range(Pass *pass, const Stmt *stmt);

#endif
