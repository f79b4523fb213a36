/* What is known of a value beyond its definition, and where. Each fact comes in by add_fact,
 * whatever its grounds, and holds for every query in its scope. */
#ifndef OPT_ANALYSIS_SCALAR_FACTS_H
#define OPT_ANALYSIS_SCALAR_FACTS_H

#include "opt/analysis/scalar/state.h"

/* Each kind asks more of the user, or of the launch, than the one before. */
typedef enum Grounds { UNGROUNDED, PROVED, PROMISED, TESTED } Grounds;

typedef enum FactKind {
    FACT_COMPARES,      /* `value compare other` in `type` */
    FACT_DID_NOT_WRAP,  /* in the sum that made it */
    FACT_STARTS_OBJECT, /* addresses made from it stay within one object of the frame */
} FactKind;

typedef struct Fact {
    FactKind kind;
    Grounds grounds;
    const Block *from; /* it holds in the blocks that this dominates, */
    const Loop *loop;  /* or else on the way round this, from its one latch */
    const Operand *other;
    Compare compare;
    Type type;
    uint32_t count; /* with those after it */
    const struct Fact *next;
} Fact;

/* Ranges that were asked for earlier do not gain from it; see forget_ranges. */
void add_fact(Scalars *scalars, ValueId id, Fact fact);

/* What a statement that `is_fact` says. */
void add_stated_fact(Scalars *scalars, ValueId id, const Stmt *statement, const Block *from);

/* The list of a value's facts, in any scope. It starts with those of branches and promises. */
const Fact *facts_about(Scalars *scalars, ValueId id);

/* The guard of the one branch that leads to the block, or NULL; and what its register then is. */
const Operand *guard_of_way_in(const Block *block, bool *holds);

Grounds grounds_for(Scalars *scalars, FactKind kind, ValueId id, const Block *block);

static inline Grounds grounds_for_both(Grounds a, Grounds b) {
    return !a || !b ? UNGROUNDED : a > b ? a : b;
}

static inline bool holds_in(const Fact *fact, const Block *block) {
    return fact->from && dominates(fact->from, block);
}

#endif
