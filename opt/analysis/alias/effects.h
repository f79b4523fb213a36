/* What a statement does beyond its own operands, going by a callee's summary where it is a call. */
#ifndef OPT_ANALYSIS_ALIAS_EFFECTS_H
#define OPT_ANALYSIS_ALIAS_EFFECTS_H

#include "opt/pass.h"

/* What a call to a function may do. */
typedef struct Summary {
    Order order;
    bool is_fixed_in_place;
    bool reads;
    bool writes_elsewhere;  /* than through its arguments, or to its own frame */
    uint64_t writes_inputs; /* a bit for each parameter */
    uint64_t keeps_inputs;
    uint64_t groups_inputs; /* it compares or subtracts them */
} Summary;

const Summary *summary_of_call(const Pass *pass, const Stmt *call); /* NULL if unknown */
Order order_of(const Pass *pass, const Stmt *stmt);

/* Whether other threads or a clock could tell if an access moved across the statement. */
bool is_fixed_in_place(const Pass *pass, const Stmt *stmt);

/* A load in a loop that carries no value round: it can only be waiting for memory to change. */
bool polls(const Pass *pass, const Stmt *stmt);

#endif
