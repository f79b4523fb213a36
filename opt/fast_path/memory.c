#include "opt/fast_path/memory.h"

#include "opt/fast_path/checkpoint.h"
#include "opt/fast_path/distinct.h"
#include "opt/overlap/overlap.h"

/* Loops over buffers mostly run more often than `estimate` has it, so their gain counts twice. */
static bool book_gain(Turn *turn, Estimate plain) {
    Estimate tested = estimate(turn->pass.cfg);
    int64_t unseen = plain.delay_in_loops - tested.delay_in_loops;
    if (time_saved(plain, tested) + unseen <= 0 && !turn->optimizer->settings->passes_were_named)
        return false;
    turn->fast_path->unseen_gain += unseen;
    return true;
}

static bool gains_over(Turn *turn, bool (*test)(Pass *), Estimate plain) {
    Optimizer *optimizer = turn->optimizer;
    Checkpoint before = checkpoint_take(turn->fast_path->arena, turn);
    bool is_tested = test(begin_pass(turn, fast_paths_index));
    if (!is_tested && !turn->function->is_stale)
        return false;
    if (is_tested)
        settle_phase(turn, KNOWING_MEMORY);
    turn->fast_path->distinct = (Distinct){0};
    forget_zones(&turn->pass);
    bool is_kept = optimizer->rewrites > before.rewrites && refresh(turn) && book_gain(turn, plain);
    if (!is_kept)
        checkpoint_restore(&before, turn);
    /* The analyses may hold what the test showed. */
    turn->function->is_stale = true;
    return is_kept;
}

static bool gains(Turn *turn, bool (*test)(Pass *)) {
    return gains_over(turn, test, estimate(turn->pass.cfg));
}

void test_memory(Turn *turn, Licence licence) {
    Pass *pass = &turn->pass;
    turn->fast_path->distinct.pairs_wanted = licence.pairs;
    if (licence.has_fallback && licence.pairs && refresh(turn))
        gains_over(turn, test_distinct, licence.original);
    if (!licence.tests_anything || !refresh(turn) || !may_gain_from_overlap_test(pass))
        return;
    if (licence.has_fallback)
        gains(turn, test_overlap_at_entry);
    for (int tried = 0; tried < MOST_TESTED_LOOPS && refresh(turn); tried++) {
        uint32_t count = count_loops_to_test(pass);
        if (turn->fast_path->loops_passed_over >= count)
            return;
        if (!gains(turn, test_overlap_before_loop) ||
            (refresh(turn) && count_loops_to_test(pass) == count))
            turn->fast_path->loops_passed_over++;
    }
}
