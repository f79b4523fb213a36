#include "opt/fast_path/trial.h"

#include "ir/snapshot.h"
#include "opt/cost.h"
#include "opt/needs/entry.h"
#include "opt/fast_path/describe.h"
#include "opt/fast_path/fallback.h"
#include "opt/fast_path/prospect.h"
#include "opt/fast_path/specialize.h"

#include <inttypes.h>

typedef struct Trial {
    Turn *turn;
    Arena arena;
    ConstantList constants;
    Estimate original;
    const char *verdict; /* why the latest attempt was given up, where a remark should say so */
    bool may_gain_untested;
    /* To go back to */
    const Snapshot *snapshot;
    Report report;
    uint64_t rewrites;
} Trial;

/* Returns whether they changed anything. */
static bool run_phase(Turn *turn, PhaseReach reach) {
    uint8_t passes[PASS_COUNT];
    size_t count = passes_with_reach(reach, passes);
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= is_enabled(turn, passes[i]) && refresh(turn) && run_pass(turn, passes[i]);
    return changed;
}

static void remove_dead_code(Turn *turn) {
    if (is_enabled(turn, dce_index) && refresh(turn))
        run_pass(turn, dce_index);
}

static void take_back(Trial *trial) {
    Optimizer *optimizer = trial->turn->optimizer;
    snapshot_restore(trial->snapshot, trial->turn->function);
    trial->report.has_fault |= optimizer->report->has_fault;
    if (!trial->report.has_fault)
        *optimizer->report = trial->report;
    optimizer->rewrites = trial->rewrites;
}

static bool is_worth_keeping(Trial *trial, bool has_test) {
    Turn *turn = trial->turn;
    Estimate fast = estimate(turn->pass.cfg);
    if (turn->optimizer->settings->passes_were_named || (has_test && trial->constants.count))
        return true;
    if (!has_test)
        return tuning_pays(trial->original, fast);
    if (version_pays(trial->original, fast))
        return true;
    int64_t test_size = size_of_block(turn->pass.cfg->blocks);
    fast.size -= test_size;
    fast.work -= test_size;
    trial->may_gain_untested = tuning_pays(trial->original, fast);
    trial->verdict = arena_format(&trial->arena,
                                  "a fast path would gain too little: about %" PRId64
                                  " instructions with its test, against %" PRId64,
                                  fast.size + test_size, trial->original.size);
    return false;
}

/* Returns whether the result is kept. The function is left open to take_back if not. */
static bool attempt(Trial *trial, FastPath *fast_path, bool may_fall_back) {
    Turn *turn = trial->turn;
    Optimizer *optimizer = turn->optimizer;
    const Settings *settings = optimizer->settings;
    Function *function = turn->function;
    Fallback fallback = may_fall_back ? copy_body(&turn->pass) : (Fallback){0};
    if (may_fall_back && !fallback.label)
        trial->verdict = "the kernel cannot be copied, because of what its scopes declare or hide";
    *fast_path = (FastPath){mark_tuned(function), fallback.label && (settings->level == LEVEL_O3 ||
                                                                     settings->passes_were_named)};
    optimizer->rewrites++;
    if (fallback.label && trial->constants.count && refresh(turn))
        apply_constants(begin_pass(turn, fast_paths_index), trial->constants);
    for (int round = 0; round < MOST_TRIAL_ROUNDS && run_phase(turn, ON_TRIAL); round++)
        continue;
    run_phase(turn, AFTER_TRIAL);
    if (!refresh(turn))
        return false;
    Pass *pass = &turn->pass;
    ConditionList conditions = take_conditions(pass);
    const char *remark = NULL;
    Builder at = builder_in_test(pass);
    if (conditions.count) {
        if (settings->remarks)
            remark = arena_format(&trial->arena, "has a fast path where %s",
                                  describe_conditions(pass, conditions));
        at.guard = build_test(pass, &at, conditions);
        add_instruction(&at, "trap", NULL, 0);
    } else if (optimizer->rewrites == trial->rewrites + 1) {
        return false;
    }
    remove_dead_code(turn);
    if (!refresh(turn) || !is_worth_keeping(trial, conditions.count > 0))
        return false;
    int64_t size = estimate(pass->cfg).size;
    if (conditions.count) {
        remove_statement(function, at.after);
        attach_fallback(at, at.guard, fallback, settings->fallback_traps);
        optimizer->report->tallies[fast_paths_index].applied++;
    }
    if (remark)
        remark = arena_format(&trial->arena, "%s; about %" PRId64 " instructions against %" PRId64, remark, size, trial->original.size);
    if (remark)
        add_remark(optimizer, (Remark){REMARK_APPLIED, remark, pass_table[fast_paths_index],
                                       function, .at = site_of(function, function->first)});
    return true;
}

static bool is_kept(Trial *trial, bool may_fall_back) {
    Turn *turn = trial->turn;
    FastPath fast_path;
    if (!refresh(turn))
        return false;
    turn->fast_path = &fast_path;
    bool is_kept = attempt(trial, &fast_path, may_fall_back);
    turn->fast_path = NULL;
    turn->function->is_stale = true;
    if (!is_kept)
        take_back(trial);
    return is_kept;
}

/* What is only proved may pay where the test did not. */
static void hold_trial(Trial *trial) {
    Turn *turn = trial->turn;
    Optimizer *optimizer = turn->optimizer;
    trial->original = estimate(turn->pass.cfg);
    bool is_forced = trial->constants.count || optimizer->settings->passes_were_named;
    if (!is_forced && !version_pays(trial->original, best_prospect(&turn->pass, trial->original)))
        return;
    trial->snapshot = snapshot_take(&trial->arena, turn->function);
    trial->report = *optimizer->report;
    trial->rewrites = optimizer->rewrites;
    Missed missed[PASS_COUNT];
    memcpy(missed, turn->missed, sizeof missed);
    bool is_versioned = is_kept(trial, turn->function->is_kernel);
    if (is_versioned || (trial->may_gain_untested && is_kept(trial, false)))
        run_rounds(turn);
    else
        memcpy(turn->missed, missed, sizeof missed);
}

void try_fast_path(Turn *turn) {
    const Settings *settings = turn->optimizer->settings;
    Function *function = turn->function;
    Trial trial = {turn, {.heap = turn->analyses.heap}};
    if (!refresh(turn))
        return;
    trial.constants = find_constants(&turn->pass, &trial.arena);
    if (trial.constants.count || settings->level == LEVEL_O3 || settings->passes_were_named) {
        if (is_tuned(function))
            trial.verdict = "an earlier run has tuned this function";
        else if (turn->optimizer->rewrites < settings->max_rewrites)
            hold_trial(&trial);
    }
    if (trial.verdict && refresh(turn))
        remark_missed(begin_pass(turn, fast_paths_index), function->first, trial.verdict, NULL);
    arena_release(&turn->scratch);
    arena_release(&trial.arena);
}
