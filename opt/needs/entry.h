/* The test while it grows.
 *
 * It is the function's first block. A condition stands there as a `setp` that is marked as a fact,
 * after the instructions that compute what it compares. Facts that follow from the conditions stand
 * in the same way where their values are made. So both outlast the analyses and the rewrites.
 *
 * Passes may rewrite the test too, with the conditions on an instruction's inputs in force. The
 * first condition that fails is then still computed rightly, and one is enough. */
#ifndef OPT_NEEDS_ENTRY_H
#define OPT_NEEDS_ENTRY_H

#include "opt/needs/bounds.h"

static inline bool is_in_test(const Pass *pass, const Stmt *stmt) {
    return pass->fast_path && stmt->block == 0;
}

static inline Builder builder_in_test(const Pass *pass) {
    Builder at = builder_before(pass->function, pass->fast_path->start);
    at.like = pass->function->first;
    return at;
}

/* Adds `setp.COMPARE.TYPE _, value, number` as a fact. */
Stmt *add_fact_statement(Builder *at, Compare compare, Type type, Operand value, int64_t number);

void record_finding(Pass *pass, const Finding *finding);

/* A register of the test, `bits` wide, with the result of this instruction. The test writes each
 * register once, so it need make nothing twice; ptxas would not see to that. */
Operand compute_in_test(Pass *pass, const char *mnemonic, unsigned bits, const Operand *inputs,
                        uint32_t count);

/* The same with a value that has a ValueRole.depth. */
Operand value_in_test(Pass *pass, ValueId id);

/* A condition from which the ranges learn nothing. `words` are for the remark, and may be NULL. */
void require(Pass *pass, Operand predicate, const char *words);

#endif
