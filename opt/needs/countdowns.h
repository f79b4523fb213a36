/* Python's `range` as Numba compiles it: a count that falls until it is 0 and stays there, and an
 * index that gains its step only while the count falls. Neither is an induction variable. */
#ifndef OPT_NEEDS_COUNTDOWNS_H
#define OPT_NEEDS_COUNTDOWNS_H

#include "ir/match.h"

/* `left - (left > 0)`, if `left` is not negative. */
typedef struct Tick {
    ValueId left, predicate;
    bool holds; /* the predicate's value where the count falls */
} Tick;

bool as_tick(const Ssa *ssa, const Stmt *def, Tick *tick);

/* Whether a phi of the loop's header goes round by ticks alone. */
bool is_countdown(const Ssa *ssa, ValueId phi, const Loop *loop);

/* Another phi of that header, which gains `step` at most once for each tick of `countdown`. */
typedef struct Follower {
    ValueId countdown;
    const Operand *step; /* a literal, or a register that the loop does not change */
} Follower;

bool as_follower(const Ssa *ssa, ValueId phi, const Loop *loop, Follower *follower);

#endif
