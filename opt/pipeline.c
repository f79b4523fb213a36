/* Runs the passes over each function until none has more to do. */
#include "opt/pass.h"

extern const PassInfo dce_pass;

const PassInfo *const pass_table[PASS_COUNT] = {
    &dce_pass,
};

/* Real code settles in two to four rounds; the limits are for input made to need many. */
enum { MOST_ROUNDS = 16, MOST_SWEEPS = 8 };

/* One function's turn. */
typedef struct Turn {
    Optimizer *optimizer;
    Function *function;
    Arena analyses, remarks;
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

static bool verify(Turn *turn, const PassInfo *after) {
    const Stmt *where = NULL;
    const char *fault = ssa_verify(&turn->analyses, turn->pass.ssa, &where);
    if (!fault)
        return true;
    fault = arena_format(&turn->analyses, "internal error after %s: %s",
                         after ? after->info.name : "parsing", fault);
    add_remark(turn->optimizer, (Remark){REMARK_FAULT, fault, after, turn->function,
                                         .at = site_of(turn->function, where)});
    turn->optimizer->report->has_fault = true;
    return false;
}

static bool refresh(Turn *turn) {
    if (turn->is_open && !turn->pass.stale)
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
    pass->changed = false;
    pass->applied = 0;
    pass->info->run(pass);
    turn->optimizer->report->tallies[index].applied += pass->applied;
    return pass->changed;
}

static void run_rounds(Turn *turn) {
    const Settings *settings = turn->optimizer->settings;
    uint32_t count = settings->pipeline.count;
    uint32_t quiet = 0;
    for (uint32_t step = 0; refresh(turn) && quiet < count; step++) {
        if (step == MOST_ROUNDS * count) {
            give_up(turn, "stopped after 16 rounds of the passes; another run may do more");
            return;
        }
        quiet = run_pass(turn, settings->pipeline.items[step % count]) ? 0 : quiet + 1;
    }
}

/* A function's later turn replaces what its earlier one could not do. */
static void keep_missed(Turn *turn) {
    Arena *arena = &turn->optimizer->module->arena;
    FunctionFacts *facts = facts_of(turn->optimizer, turn->function);
    facts->missed.count = 0;
    for (size_t i = 0; i < PASS_COUNT; i++) {
        const Missed *missed = &turn->missed[i];
        facts->missed_counts[i] = (uint32_t)missed->count;
        for (uint32_t r = 0; r < missed->remarks.count; r++) {
            Remark remark = missed->remarks.items[r];
            remark.text = arena_format(arena, "%s", remark.text);
            PUSH(arena, facts->missed, remark);
        }
    }
}

static void report_missed(Optimizer *optimizer, const Function *function) {
    const FunctionFacts *facts = facts_of(optimizer, function);
    for (size_t i = 0; i < PASS_COUNT; i++)
        optimizer->report->tallies[i].missed += facts->missed_counts[i];
    for (uint32_t i = 0; i < facts->missed.count; i++)
        PUSH(&optimizer->module->arena, optimizer->report->remarks, facts->missed.items[i]);
}

static void take_turn(Optimizer *optimizer, Function *function) {
    const Settings *settings = optimizer->settings;
    facts_of(optimizer, function)->wants_another_turn = false;
    if (!may_optimize(optimizer, function) || !(settings->pipeline.count || settings->verify_each))
        return;
    Heap *heap = optimizer->module->arena.heap;
    Turn turn = {optimizer, function, .analyses = {.heap = heap}, .remarks = {.heap = heap}};
    run_rounds(&turn);
    keep_missed(&turn);
    arena_release(&turn.analyses);
    arena_release(&turn.remarks);
}

bool optimize_early(Optimizer *optimizer, Function *function) {
    bool stands_alone = function->is_kernel && !function->has_calls;
    if (!stands_alone && optimizer->settings->pipeline.count && !optimizer->module->is_debug)
        return false;
    take_turn(optimizer, function);
    report_missed(optimizer, function);
    return true;
}

/* Callees go first, so that their callers see them at their best. */
static bool sweep(Optimizer *optimizer, bool everything) {
    Arena arena = {.heap = optimizer->module->arena.heap};
    optimizer->calls = callgraph_build(&arena, optimizer->module);
    bool any = false;
    for (uint32_t i = 0; i < optimizer->calls->bottom_up.count; i++) {
        Function *function = optimizer->calls->bottom_up.items[i];
        if (everything || facts_of(optimizer, function)->wants_another_turn) {
            take_turn(optimizer, function);
            any = true;
        }
    }
    optimizer->calls = NULL;
    arena_release(&arena);
    return any;
}

void optimize_rest(Optimizer *optimizer) {
    for (int count = 0; count < MOST_SWEEPS && sweep(optimizer, count == 0);)
        count++;
    for (uint32_t i = 0; i < optimizer->module->functions.count; i++)
        if (optimizer->module->functions.items[i]->first)
            report_missed(optimizer, optimizer->module->functions.items[i]);
    warn_of_unused_requests(optimizer);
}
