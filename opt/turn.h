/* One function's turn in the pipeline: running passes on it, with analyses that are current. */
#ifndef OPT_TURN_H
#define OPT_TURN_H

#include "opt/pass.h"

typedef struct Turn {
    Optimizer *optimizer;
    Function *function;
    Arena analyses, scratch, remarks;
    Pass pass;
    bool is_open;
    FastPath *fast_path;
    Missed missed[PASS_COUNT];
} Turn;

/* Analyses the function again if it has changed. False if that cannot be done. */
bool refresh(Turn *turn);

/* These take an index into pass_table. The last returns whether the pass changed anything. */
bool is_enabled(const Turn *turn, uint8_t index);
Pass *begin_pass(Turn *turn, uint8_t index);
bool run_pass(Turn *turn, uint8_t index);

/* A round ends at the first pass that changes anything, so each sees what those before it leave. */
void run_rounds(Turn *turn);

/* Runs each pass of these phases once, and returns whether any changed anything. */
bool run_phase(Turn *turn, PhaseReach reach);
void settle_phase(Turn *turn, PhaseReach reach);

#endif
