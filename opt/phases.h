/* The table of opt/passes/table.def, in the forms that its readers need. */
#ifndef OPT_PHASES_H
#define OPT_PHASES_H

#include "include/ptxopt.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Pass Pass;
typedef struct Optimizer Optimizer;

/* A pass has a way to run for each kind of phase that names it. */
typedef struct PassInfo {
    ptxopt_pass_info info;
    void (*run)(Pass *pass);
    void (*run_on_module)(Optimizer *optimizer);
    bool needs_wide_addresses; /* it does nothing under .address_size 32 */
    bool needs_origins;        /* so it has nothing more to do once a trial has hidden them */
    bool keeps_analyses;       /* none of them can tell what it changes */
} PassInfo;

enum {
#define PHASE(name, reach)
#define PASS(name) name##_index,
#define MORE_OF(name)
#include "opt/passes/table.def"
#undef PHASE
#undef PASS
#undef MORE_OF
    PASS_COUNT
};
_Static_assert(PASS_COUNT <= 32, "a set of passes is one uint32_t");

/* In the order of the default pipeline. */
extern const PassInfo *const pass_table[PASS_COUNT];

typedef enum PhaseReach {
    EACH_FUNCTION,
    WHOLE_MODULE,
    SETTLED_FUNCTION,
    KNOWING_MEMORY,
    ON_TRIAL,
    AFTER_TRIAL,
} PhaseReach;

/* The start of a phase, or else a pass in it. */
typedef struct PhaseRow {
    const char *phase;
    PhaseReach reach;
    unsigned pass; /* in pass_table */
} PhaseRow;

/* Writes the passes of the phases with this reach in order, and returns how many there are. */
size_t passes_with_reach(PhaseReach reach, uint8_t passes[PASS_COUNT]);

extern const PhaseRow phase_rows[];
extern const size_t phase_row_count;

#endif
