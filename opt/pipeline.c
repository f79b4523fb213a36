#include "opt/pipeline.h"

#include "opt/analysis/alias/origins.h"
#include "opt/analysis/calls/summaries.h"
#include "opt/eligibility.h"
#include "opt/fast_path/fallback.h"
#include "opt/fast_path/trial.h"

#include <string.h>

Optimizer *optimizer_create(Module *module, const Settings *settings, Report *report) {
    Optimizer *optimizer = NEW(&module->arena, Optimizer);
    *optimizer = (Optimizer){.module = module, .settings = settings, .report = report};
    optimizer->glob_matched = NEW_ARRAY(&module->arena, bool,
                                        settings->skip.count + settings->promises.rules.count +
                                            settings->specializations.count);
    return optimizer;
}

/* A function's later turn replaces what its earlier one could not do. */
static void keep_missed(Turn *turn) {
    Arena *arena = &turn->optimizer->module->arena;
    FunctionRecord *record = record_of(turn->optimizer, turn->function);
    record->missed.count = 0;
    for (size_t i = 0; i < PASS_COUNT; i++) {
        const Missed *missed = &turn->missed[i];
        record->missed_counts[i] = (uint32_t)missed->count;
        EACH_OF (remark, missed->remarks) {
            remark->text = arena_format(arena, "%s", remark->text);
            PUSH(arena, record->missed, *remark);
        }
    }
}

static void report_missed(Optimizer *optimizer, const Function *function) {
    const FunctionRecord *record = record_of(optimizer, function);
    for (size_t i = 0; i < PASS_COUNT; i++)
        optimizer->report->tallies[i].missed += record->missed_counts[i];
    for (uint32_t i = 0; i < record->missed.count; i++)
        PUSH(&optimizer->module->arena, optimizer->report->remarks, record->missed.items[i]);
}

/* Even a function that is left alone tells its callers what it does. */
static void summarize(Turn *turn) {
    Optimizer *optimizer = turn->optimizer;
    const Function *function = turn->function;
    bool is_called = optimizer->calls && (function->id >= optimizer->calls->count ||
                                          optimizer->calls->nodes[function->id].sites.count);
    if (!is_called || !optimizer->has_calling_kernel || !is_final(optimizer, function) ||
        !refresh(turn))
        return;
    FunctionRecord *record = record_of(optimizer, function);
    /* A trial leaves what it does as it was, and only hides that. */
    if (record->summary && function->hides_distances)
        return;
    Summary summary = summarize_function(&turn->pass);
    /* A callee's rewrite can improve the summary of a function that itself stays as it is. */
    if (record->summary && !summaries_equal(record->summary, &summary))
        record->changed_at = optimizer->rewrites;
    record->summary = arena_copy(&optimizer->module->arena, &summary, sizeof summary);
}

static bool stands_alone(const Function *function) {
    return function->is_kernel && !function->has_calls;
}

/* hoist-loads waits for the trial. What it then does may earn another, as a second run would find.
 */
static void hold_trials(Turn *turn) {
    try_fast_path(turn);
    if (!is_same_or_disjoint(&turn->pass) || is_tuned(turn->function))
        return;
    uint64_t rewrites = turn->optimizer->rewrites;
    run_rounds(turn);
    if (turn->optimizer->rewrites > rewrites)
        try_fast_path(turn);
}

static void take_turn(Optimizer *optimizer, Function *function) {
    const Settings *settings = optimizer->settings;
    bool optimizes = may_optimize(optimizer, function);
    if (!settings->verify_each && (!settings->pipeline.count || optimizer->module->is_debug))
        return;
    FunctionRecord *record = record_of(optimizer, function);
    Arena empty = {.heap = optimizer->module->arena.heap};
    Turn turn = {optimizer, function, .analyses = empty, .scratch = empty, .remarks = empty};
    uint64_t rewrites = optimizer->rewrites;
    record->wants_another_turn = false;
    if (optimizes)
        run_rounds(&turn);
    if (optimizes && !record->was_tried && (optimizer->has_settled || stands_alone(function))) {
        record->was_tried = true;
        if (turn.is_open && is_enabled(&turn, fast_paths_index))
            hold_trials(&turn);
    }
    summarize(&turn);
    keep_missed(&turn);
    record->readers = NULL;
    record->turn_ended = optimizer->rewrites;
    if (optimizer->rewrites > rewrites)
        record->changed_at = optimizer->rewrites;
    arena_release(&turn.analyses);
    arena_release(&turn.remarks);
}

void optimizer_admit(Optimizer *optimizer, Function *function) {
    const Settings *settings = optimizer->settings;
    if (!settings->pipeline.count)
        return;
    function->hides_distances = is_tuned(function);
    promises_attach(&settings->promises, function);
    if (stands_alone(function))
        return;
    optimizer->has_restrict |= promises_part_pointers(&settings->promises, function);
    optimizer->uses_clusters |= uses_clusters(optimizer->module, function);
}

bool optimize_early(Optimizer *optimizer, Function *function) {
    if (!stands_alone(function) && optimizer->settings->pipeline.count &&
        !optimizer->module->is_debug)
        return false;
    take_turn(optimizer, function);
    report_missed(optimizer, function);
    return true;
}

static bool needs_turn(Optimizer *optimizer, const Function *function) {
    FunctionRecord *record = record_of(optimizer, function);
    FunctionList callees = optimizer->calls->nodes[function->id].callees;
    EACH_POINTER (callee, callees)
        if (record_of(optimizer, callee)->changed_at > record->turn_ended)
            return true;
    return record->wants_another_turn;
}

static void run_module_phases(Optimizer *optimizer, Arena *arena) {
    uint8_t passes[PASS_COUNT];
    size_t count = passes_with_reach(WHOLE_MODULE, passes);
    for (size_t i = 0; i < count; i++) {
        if (is_in_pipeline(optimizer->settings, passes[i]))
            pass_table[passes[i]]->run_on_module(optimizer);
        if (optimizer->has_lost_functions)
            optimizer->calls = callgraph_build(arena, optimizer->module);
        optimizer->has_lost_functions = false;
    }
}

/* A function's callers saw the calls that it had when their sweep began. */
static void note_recursion(Optimizer *optimizer, const Function *function) {
    FunctionRecord *record = record_of(optimizer, function);
    const CallNode *node = &optimizer->calls->nodes[function->id];
    if (record->may_recurse && node->never_recurses) {
        EACH_OF (site, node->sites)
            record_of(optimizer, site->caller)->wants_another_turn = true;
    }
    record->may_recurse = !node->never_recurses;
}

/* Callees go first, so that their callers see them at their best. What callers pass down is found
 * between sweeps, and is used by a callee before any caller can change it again. */
static bool sweep(Optimizer *optimizer, bool is_first) {
    Arena arena = {.heap = optimizer->module->arena.heap};
    optimizer->calls = callgraph_build(&arena, optimizer->module);
    EACH_POINTER (function, optimizer->calls->bottom_up) {
        record_of(optimizer, function)->readers = NULL;
        note_recursion(optimizer, function);
        optimizer->has_calling_kernel |= function->is_kernel && function->has_calls;
    }
    if (!is_first)
        run_module_phases(optimizer, &arena);
    bool any = false;
    EACH_POINTER (function, optimizer->calls->bottom_up)
        if (is_first || needs_turn(optimizer, function)) {
            take_turn(optimizer, function);
            any = true;
        }
    optimizer->calls = NULL;
    arena_release(&arena);
    return any;
}

static void settle(Optimizer *optimizer) {
    int sweeps = 0;
    while (sweeps < MOST_CALL_SWEEPS && sweep(optimizer, sweeps == 0))
        sweeps++;
    if (sweeps == MOST_CALL_SWEEPS && optimizer->settings->remarks)
        add_remark(optimizer,
                   (Remark){REMARK_MISSED,
                            "stopped after 8 sweeps over the calls; another run may do more"});
}

void optimize_rest(Optimizer *optimizer) {
    settle(optimizer);
    optimizer->has_settled = true;
    if (is_in_pipeline(optimizer->settings, fast_paths_index))
        settle(optimizer);
    EACH_POINTER (function, optimizer->module->functions)
        if (function->first)
            report_missed(optimizer, function);
    warn_of_unused_requests(optimizer);
}
