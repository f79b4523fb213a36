/* Turning the facts that a trial has stated into the instructions of one test. */
#ifndef OPT_FAST_PATH_CONDITIONS_H
#define OPT_FAST_PATH_CONDITIONS_H

#include "opt/pass.h"

/* The value, as an unsigned number, must be in [low, high]. */
typedef struct Condition {
    ValueId value;
    uint64_t low, high;
} Condition;

typedef LIST(Condition) ConditionList;

/* One for each value, without those that always hold. It removes all facts from the function. */
ConditionList take_conditions(Pass *pass);

/* Returns a predicate that is true if any of them fails. There must be one. */
Operand build_test(Pass *pass, Builder *at, ConditionList conditions);

#endif
