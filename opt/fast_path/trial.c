#include "opt/fast_path/trial.h"

#include "opt/cost.h"
#include "opt/fast_path/checkpoint.h"
#include "opt/fast_path/describe.h"
#include "opt/fast_path/distinct.h"
#include "opt/fast_path/fallback.h"
#include "opt/fast_path/memory.h"
#include "opt/fast_path/prospect.h"
#include "opt/fast_path/specialize.h"
#include "opt/needs/entry.h"
#include "opt/overlap/overlap.h"

#include <inttypes.h>

typedef struct Trial {
    Turn *turn;
    Arena arena;
    ConstantList constants;
    Estimate original;
    int64_t pairs;       /* worth comparing under same-or-disjoint */
    const char *verdict; /* why the latest attempt was given up, where a remark should say so */
    bool may_gain_untested;
    bool tests_anything; /* and not just what a flag names */
    Checkpoint start;
} Trial;

static void remove_dead_code(Turn *turn) {
    if (is_enabled(turn, dce_index) && refresh(turn))
        run_pass(turn, dce_index);
}

/* It runs the fallback, so that gets what same-or-disjoint gives with no test. */
static bool tune_launch_in_place(Turn *turn) {
    if (is_enabled(turn, hoist_loads_index) && run_pass(turn, hoist_loads_index))
        remove_dead_code(turn);
    return refresh(turn);
}

static bool is_worth_keeping(Trial *trial, bool has_test) {
    Turn *turn = trial->turn;
    Estimate fast = estimate(turn->pass.cfg);
    fast.delay -= turn->fast_path->unseen_gain;
    if (turn->optimizer->settings->passes_were_named || (has_test && trial->constants.count))
        return true;
    if (!has_test)
        return turn->fast_path->unseen_gain || tuning_pays(trial->original, fast);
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

static void report_version(Turn *turn, const Stmt *at, const char *text) {
    Optimizer *optimizer = turn->optimizer;
    optimizer->report->tallies[fast_paths_index].applied++;
    if (optimizer->settings->remarks)
        add_remark(optimizer, (Remark){REMARK_APPLIED, text, pass_table[fast_paths_index],
                                       turn->function, .at = site_of(turn->function, at)});
}

/* Returns whether the result is kept. The function is left to be restored if not. */
static bool attempt(Trial *trial, FastPath *fast_path, bool may_fall_back) {
    Turn *turn = trial->turn;
    Optimizer *optimizer = turn->optimizer;
    const Settings *settings = optimizer->settings;
    Function *function = turn->function;
    Fallback fallback = may_fall_back ? copy_body(&turn->pass) : (Fallback){0};
    if (may_fall_back && !fallback.label)
        trial->verdict = "the kernel cannot be copied, because of what its scopes declare or hide";
    *fast_path = (FastPath){mark_tuned(function), fallback.label && trial->tests_anything,
                            .time_before = trial->original.work + trial->original.delay,
                            .arena = &trial->arena};
    optimizer->rewrites++;
    test_memory(turn, (Licence){fallback.label != NULL, trial->tests_anything, trial->pairs,
                                trial->original});
    function->hides_distances = true;
    if (fallback.label && trial->constants.count && refresh(turn))
        apply_constants(begin_pass(turn, fast_paths_index), trial->constants);
    settle_phase(turn, ON_TRIAL);
    run_phase(turn, AFTER_TRIAL);
    if (!refresh(turn))
        return false;
    Pass *pass = &turn->pass;
    ConditionList conditions = take_conditions(pass);
    const char *words =
        settings->remarks ? arena_format(&trial->arena, "%s", describe_conditions(pass, conditions))
                          : "";
    Builder at = builder_in_test(pass);
    if (conditions.count) {
        at.guard = build_test(pass, &at, conditions);
        add_instruction(&at, "trap", NULL, 0);
    } else if (optimizer->rewrites == trial->start.rewrites + 1) {
        return false;
    }
    remove_dead_code(turn);
    if (!refresh(turn) || !is_worth_keeping(trial, conditions.count || fast_path->slow_loops.count))
        return false;
    int64_t size = estimate(pass->cfg).size;
    EACH_POINTER (slow, fast_path->slow_loops) {
        finish_slow_loop(function, slow, settings->fallback_traps);
        report_version(turn, slow->stmt->next,
                       "a loop has a fast path where what it writes is apart from what it reads");
    }
    if (conditions.count) {
        remove_statement(function, at.after);
        attach_fallback(at, at.guard, fallback, settings->fallback_traps);
        report_version(turn, function->first,
                       arena_format(&trial->arena,
                                    "has a fast path where %s; about %" PRId64
                                    " instructions against %" PRId64,
                                    words, size, trial->original.size));
    }
    return true;
}

static bool is_kept(Trial *trial, bool may_fall_back) {
    Turn *turn = trial->turn;
    FastPath fast_path;
    if (!refresh(turn) || (may_fall_back && trial->pairs && !tune_launch_in_place(turn)))
        return false;
    turn->fast_path = &fast_path;
    bool is_kept = attempt(trial, &fast_path, may_fall_back);
    turn->fast_path = NULL;
    turn->function->is_stale = true;
    if (!is_kept)
        checkpoint_restore(&trial->start, turn);
    return is_kept;
}

/* What is only proved may pay where the test did not. */
static void hold_trial(Trial *trial) {
    Turn *turn = trial->turn;
    Optimizer *optimizer = turn->optimizer;
    trial->original = estimate(turn->pass.cfg);
    bool is_forced =
        trial->constants.count || optimizer->settings->passes_were_named || trial->pairs;
    if (!is_forced && !may_gain_from_overlap_test(&turn->pass) &&
        !version_pays(trial->original, best_prospect(&turn->pass, trial->original)))
        return;
    trial->start = checkpoint_take(&trial->arena, turn);
    Missed missed[PASS_COUNT];
    memcpy(missed, turn->missed, sizeof missed);
    bool is_versioned = is_kept(trial, turn->function->is_kernel);
    trial->tests_anything = false;
    if (is_versioned || (trial->may_gain_untested && is_kept(trial, false)))
        run_rounds(turn);
    else
        for (size_t i = 0; i < PASS_COUNT; i++)
            turn->missed[i] = i == fast_paths_index ? turn->missed[i] : missed[i];
}

void try_fast_path(Turn *turn) {
    const Settings *settings = turn->optimizer->settings;
    Function *function = turn->function;
    Trial trial = {turn, {.heap = turn->analyses.heap}};
    if (!refresh(turn))
        return;
    trial.constants = find_constants(&turn->pass, &trial.arena);
    trial.tests_anything = is_thorough(settings);
    trial.pairs = pairs_worth_testing(&turn->pass);
    if (trial.constants.count || trial.tests_anything || trial.pairs) {
        if (is_tuned(function))
            trial.verdict = "an earlier run has tuned this function";
        else if (function->hides_specials)
            trial.verdict =
                "a name in this function hides a special register, which a test may need";
        else if (turn->optimizer->rewrites < settings->max_rewrites)
            hold_trial(&trial);
    }
    if (trial.verdict && refresh(turn))
        remark_missed(begin_pass(turn, fast_paths_index), function->first, trial.verdict, NULL);
    arena_release(&turn->scratch);
    arena_release(&trial.arena);
}
