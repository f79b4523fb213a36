/* The copy of a kernel that runs where the test fails. */
#ifndef OPT_FAST_PATH_FALLBACK_H
#define OPT_FAST_PATH_FALLBACK_H

#include "opt/pass.h"

/* Statements that are in no function's list. */
typedef struct Fallback {
    Label *label; /* NULL if the body cannot be copied */
    Stmt *first, *last;
} Fallback;

/* Whether the function has been through a trial that changed it, in this run or an earlier one. */
bool is_tuned(const Function *function);

/* Places the label that says so, before all instructions, and returns it. */
Stmt *mark_tuned(Function *function);

/* No pass sees the copy until it is attached. */
Fallback copy_body(Pass *pass);

/* Has control go from `at` to the copy, or to a `trap`, where `fails` is true. */
void attach_fallback(Builder at, Operand fails, Fallback fallback, bool only_traps);

/* The same for the copy of a loop, which is in place already. */
void finish_slow_loop(Function *function, Label *entry, bool only_traps);

#endif
