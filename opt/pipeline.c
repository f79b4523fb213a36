#include "opt/pipeline.h"

#include "ir/verify.h"
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/calls/summaries.h"
#include "opt/eligibility.h"

#include <string.h>

/* One function's turn. */
typedef struct Turn {
    Optimizer *optimizer;
    Function *function;
    Arena analyses, scratch, remarks;
    Pass pass;
    bool is_open;
    Missed missed[PASS_COUNT];
} Turn;

Optimizer *optimizer_create(Module *module, const Settings *settings, Report *report) {
    Optimizer *optimizer = NEW(&module->arena, Optimizer);
    *optimizer = (Optimizer){.module = module, .settings = settings, .report = report};
    optimizer->glob_matched =
        NEW_ARRAY(&module->arena, bool, settings->skip.count + settings->promises.rules.count);
    return optimizer;
}

static void give_up(Turn *turn, const char *why) {
    if (turn->optimizer->settings->remarks)
        add_remark(turn->optimizer, (Remark){REMARK_MISSED, why, .function = turn->function,
                                             .at = site_of(turn->function, turn->function->first)});
}

static const char *phase_of(const PassInfo *pass) {
    const char *phase = NULL;
    for (const PhaseRow *row = phase_rows; row->phase || pass_table[row->pass] != pass; row++)
        phase = row->phase ? row->phase : phase;
    return phase;
}

/* No pass is to blame for a function that came ill-typed. */
static const char *find_fault(Turn *turn, const Stmt **where) {
    const Function *function = turn->function;
    const char *fault = verify_structure(&turn->analyses, turn->pass.ssa, where);
    while (function->clone_of)
        function = function->clone_of;
    FunctionRecord *record = record_of(turn->optimizer, function);
    if (fault || record->is_ill_typed || !(fault = verify_types(turn->function, where)) ||
        turn->function->changed)
        return fault;
    record->is_ill_typed = true;
    fault = arena_format(&turn->analyses, "%s, so this function's types are not verified", fault);
    add_remark(turn->optimizer, (Remark){REMARK_WARNING, fault, .function = function,
                                         .at = site_of(function, *where)});
    return NULL;
}

static bool verify(Turn *turn, const PassInfo *after) {
    const Stmt *where = NULL;
    const char *fault = find_fault(turn, &where);
    if (!fault)
        return true;
    fault = after ? arena_format(&turn->analyses, "internal error after %s, in the phase %s: %s",
                                 after->info.name, phase_of(after), fault)
                  : arena_format(&turn->analyses, "internal error before the passes: %s", fault);
    add_remark(turn->optimizer, (Remark){REMARK_FAULT, fault, after, turn->function,
                                         .at = site_of(turn->function, where)});
    turn->optimizer->report->has_fault = true;
    return false;
}

static bool refresh(Turn *turn) {
    if (turn->is_open && !turn->function->is_stale)
        return true;
    const PassInfo *previous = turn->pass.info;
    arena_release(&turn->analyses);
    turn->is_open = pass_open(&turn->pass, turn->optimizer, turn->function, &turn->analyses);
    if (!turn->is_open)
        give_up(turn,
                "left alone: its control flow is too tangled to analyse in proportionate time");
    return turn->is_open && (!turn->optimizer->settings->verify_each || verify(turn, previous));
}

/* Returns whether the pass changed anything. */
static bool run_pass(Turn *turn, uint8_t index) {
    Pass *pass = &turn->pass;
    turn->missed[index] = (Missed){.arena = &turn->remarks};
    pass->info = pass_table[index];
    pass->missed = &turn->missed[index];
    pass->scratch = &turn->scratch;
    pass->changed = false;
    pass->applied = 0;
    if (!pass->info->run)
        return false;
    if (turn->optimizer->module->address_bits == 64 || !pass->info->needs_wide_addresses)
        pass->info->run(pass);
    else
        remark_missed(pass, turn->function->first, "the module has 32-bit addresses", NULL);
    turn->function->is_stale &= !pass->info->keeps_analyses;
    arena_release(&turn->scratch);
    pass->scratch = pass->arena;
    turn->optimizer->report->tallies[index].applied += pass->applied;
    return pass->changed;
}

static uint32_t passes_left_out(const Settings *settings, const Function *function) {
    uint32_t passes = 0;
    EACH_OF (exemption, settings->exemptions)
        if (strcmp(exemption->function, function_name(function)) == 0)
            passes |= exemption->passes;
    return passes;
}

/* A round ends at the first pass that changes anything, so each sees what those before it leave. */
static void run_rounds(Turn *turn) {
    const Settings *settings = turn->optimizer->settings;
    uint32_t left_out = passes_left_out(settings, turn->function);
    for (int round = 0; refresh(turn); round++) {
        if (round == MOST_ROUNDS) {
            give_up(turn, "stopped after 64 rounds of the passes; another run may do more");
            return;
        }
        uint32_t next = 0;
        while (next < settings->pipeline.count && (left_out >> settings->pipeline.items[next] & 1 ||
                                                   !run_pass(turn, settings->pipeline.items[next])))
            next++;
        if (next == settings->pipeline.count)
            return;
    }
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
    Summary summary = summarize_function(&turn->pass);
    FunctionRecord *record = record_of(optimizer, function);
    /* A callee's rewrite can improve the summary of a function that itself stays as it is. */
    if (record->summary && !summaries_equal(record->summary, &summary))
        record->changed_at = optimizer->rewrites;
    record->summary = arena_copy(&optimizer->module->arena, &summary, sizeof summary);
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
    summarize(&turn);
    keep_missed(&turn);
    record->readers = NULL;
    record->turn_ended = optimizer->rewrites;
    if (optimizer->rewrites > rewrites)
        record->changed_at = optimizer->rewrites;
    arena_release(&turn.analyses);
    arena_release(&turn.remarks);
}

static bool stands_alone(const Function *function) {
    return function->is_kernel && !function->has_calls;
}

void optimizer_admit(Optimizer *optimizer, Function *function) {
    const Settings *settings = optimizer->settings;
    if (!settings->pipeline.count)
        return;
    promises_attach(&settings->promises, function);
    if (stands_alone(function))
        return;
    optimizer->has_restrict |=
        settings->promises.rules.count || (function->annotations & ANNOTATION_RESTRICT);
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

static void run_module_phases(Optimizer *optimizer) {
    const Settings *settings = optimizer->settings;
    PhaseReach reach = EACH_FUNCTION;
    for (const PhaseRow *row = phase_rows; row < phase_rows + phase_row_count; row++) {
        reach = row->phase ? row->reach : reach;
        if (reach == WHOLE_MODULE && !row->phase && settings->pipeline.count &&
            memchr(settings->pipeline.items, (int)row->pass, settings->pipeline.count))
            pass_table[row->pass]->run_on_module(optimizer);
    }
}

/* Callees go first, so that their callers see them at their best. What callers pass down is found
 * between sweeps, and is used by a callee before any caller can change it again. */
static bool sweep(Optimizer *optimizer, bool is_first) {
    Arena arena = {.heap = optimizer->module->arena.heap};
    optimizer->calls = callgraph_build(&arena, optimizer->module);
    FunctionList functions = optimizer->calls->bottom_up;
    EACH_POINTER (function, functions) {
        record_of(optimizer, function)->readers = NULL;
        optimizer->has_calling_kernel |= function->is_kernel && function->has_calls;
    }
    if (!is_first)
        run_module_phases(optimizer);
    bool any = false;
    EACH_POINTER (function, functions)
        if (is_first || needs_turn(optimizer, function)) {
            take_turn(optimizer, function);
            any = true;
        }
    optimizer->calls = NULL;
    arena_release(&arena);
    return any;
}

void optimize_rest(Optimizer *optimizer) {
    int sweeps = 0;
    while (sweeps < MOST_CALL_SWEEPS && sweep(optimizer, sweeps == 0))
        sweeps++;
    if (sweeps == MOST_CALL_SWEEPS && optimizer->settings->remarks)
        add_remark(optimizer,
                   (Remark){REMARK_MISSED,
                            "stopped after 8 sweeps over the calls; another run may do more"});
    EACH_POINTER (function, optimizer->module->functions)
        if (function->first)
            report_missed(optimizer, function);
    warn_of_unused_requests(optimizer);
}
