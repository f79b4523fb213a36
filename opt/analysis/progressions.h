/* Values that are known exactly: `base + start + step * i` in iteration i of a loop, where the base
 * is a variable's address or absent. From them follow the trip counts of counted loops. */
#ifndef OPT_ANALYSIS_PROGRESSIONS_H
#define OPT_ANALYSIS_PROGRESSIONS_H

#include "opt/instructions.h"

/* Its numbers are kept small enough that nothing wraps in a loop with a trip count. */
typedef struct Progression {
    Symbol *base;
    const Loop *loop; /* NULL if `step` is 0 */
    int32_t start, step;
    bool known;
    bool generic; /* the base is converted to a generic address */
} Progression;

/* Of an operand as `at` reads it, its offset included. */
Progression progression_at(Pass *pass, const Operand *operand, const Stmt *at);
Progression progression_of(Pass *pass, ValueId id);

/* How often the header runs each time that the loop is entered; 0 if that is not known. */
uint32_t trip_count(Pass *pass, const Loop *loop);

/* The n such that the block runs in just the first n iterations of its loop; 0 if not known. */
uint32_t times_run(Pass *pass, const Block *block);

/* Whether a header's phi gains the same constant on every way round its loop. */
bool induction_step(const Pass *pass, ValueId phi, int64_t *step);

/* comparisons.c */
Compare compare_inverted(Compare compare, Type type);
Compare compare_swapped(Compare compare);

/* The integer `setp` with one result and two inputs that computes a predicate, or NULL. */
const Stmt *integer_comparison(const Pass *pass, ValueId predicate);

/* Whether the guard's register is true when a block that ends in a guarded `bra` goes to `to`. */
bool guard_value_on_edge(const Block *from, const Block *to);

#endif
