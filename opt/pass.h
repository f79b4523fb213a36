/* What a pass works with.
 *
 * A pass reads the CFG, the SSA and the analyses of one function, which are current when it starts.
 * It edits through ir/edit.h and ir/build.h. They then go on describing the function as it was: new
 * statements have no values. The pipeline rebuilds them, and repeats the passes until none changes
 * anything, so every rewrite must make progress that no other undoes. */
#ifndef OPT_PASS_H
#define OPT_PASS_H

#include "ir/blocks.h"
#include "ir/callgraph.h"
#include "ir/limits.h"
#include "opt/settings.h"

/* Each is made on first use; see opt/analysis/. */
typedef struct Analyses {
    struct Scalars *scalars;
    struct Frames *frames;
    struct Origins *origins;
    struct Pressure *pressure;
    struct ValueRole *roles;
} Analyses;

/* The pointers that a test has found to differ; see opt/fast_path/distinct.h. */
typedef struct Distinct {
    const struct DistinctWords *words; /* NULL for none */
    int64_t pairs_wanted;              /* before hoist-loads took some of the gain */
} Distinct;

/* What an overlap test has found, by Stmt.zone, from 1; see opt/overlap/. */
typedef struct Zones {
    uint32_t count;
    uint32_t apart[MOST_ZONES]; /* a bit for each zone that shares no byte with this one */
    bool hold_for_launch;       /* and not just for one thread in one run of a loop */
} Zones;

/* A function's body while it is on trial as a fast path; see opt/fast_path/. */
typedef struct FastPath {
    Stmt *start;   /* the label between the test and the body */
    bool may_test; /* if not, needs are only proved */
    uint32_t grants;
    int64_t time_before; /* the estimate of the original */
    int64_t unseen_gain; /* time saved that `estimate` cannot see: fewer trips of a loop */
    Arena *arena;        /* lasts as long as the trial */
    LIST(const char *) requirements; /* in words */
    Distinct distinct;
    Zones zones;
    uint32_t loops_passed_over; /* of those that might gain from a test */
    LIST(Label *) slow_loops;
} FastPath;

/* What is known of a function outside its own turn in the pipeline. */
typedef struct FunctionRecord {
    bool decided, left_alone, is_ill_typed, was_tried, was_inlined, may_recurse;
    uint64_t turn_ended, changed_at; /* by Optimizer.rewrites */
    bool wants_another_turn;         /* a caller's pass changed it, or made it */
    const char *demangled;
    uint32_t missed_counts[PASS_COUNT];
    LIST(Remark) missed;
    const struct Summary *summary;
    struct Reader *readers;
    struct Provenance *arguments; /* by parameter: what all its callers pass */
} FunctionRecord;

struct Optimizer {
    Module *module;
    const Settings *settings;
    Report *report;
    LIST(FunctionRecord *) records; /* by function id */
    bool *glob_matched;             /* of --skip, then --restrict, then --specialize */
    const CallGraph *calls;         /* NULL while the module is still being parsed */
    bool has_calling_kernel;        /* if not, no pass gains from a summary */
    bool has_settled;               /* so a function's next turn may end with its trial */
    bool has_lost_functions;        /* since `calls` was built */
    bool has_restrict;              /* some kernel may be under the promise */
    bool uses_clusters;             /* some function that calls or is called does */
    uint64_t rewrites;
};

struct Pass {
    Optimizer *optimizer;
    Module *module;
    Function *function;
    uint32_t assumptions;
    Arena *arena;   /* for the analyses */
    Arena *scratch; /* released when the pass ends */
    const Cfg *cfg;
    const Ssa *ssa;
    Analyses analyses;
    FastPath *fast_path; /* NULL outside a trial */

    int depth; /* of the calls that led to analysing this function */
    const PassInfo *info;
    bool changed;
    size_t applied;
    struct Missed *missed;
};

static inline bool are_tested_apart(const Pass *pass, const Stmt *a, const Stmt *b) {
    return a->zone && (pass->fast_path->zones.apart[a->zone] >> b->zone & 1);
}

FunctionRecord *record_of(Optimizer *optimizer, const Function *function);

/* Analyses a function in `arena`. False if no pass can reason about it, or it is too tangled. */
bool pass_open(Pass *pass, Optimizer *optimizer, Function *function, Arena *arena);

/* Whether the body in this module is the one that a call will run. */
bool is_final(const Optimizer *optimizer, const Function *callee);

/* Whether no chain of calls from it leads into a cycle. */
bool never_recurses(const Optimizer *optimizer, const Function *function);

/* Call before each rewrite; it is off if this returns false (--max-rewrites). */
bool begin_rewrite(Pass *pass, const Stmt *at, const char *what);

/* The same for each step of a rewrite that cannot stop halfway: once `begun`, it is always true. */
bool join_rewrite(Pass *pass, bool *begun, const Stmt *at, const char *what);
void remark_missed(Pass *pass, const Stmt *at, const char *why, const Stmt *cause);
void add_remark(Optimizer *optimizer, Remark remark);
Site site_of(const Function *function, const Stmt *stmt);

/* What a pass could not do in its latest run; earlier runs saw code that has since changed. */
typedef struct Missed {
    Arena *arena;
    size_t count;
    LIST(Remark) remarks;
} Missed;

#endif
