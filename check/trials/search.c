#include "check/trials/search.h"

#include "check/trials/mutation.h"
#include "check/trials/recipes.h"

enum {
    /* A thread's budget until it proves too small: most loops can be made short. */
    SHORT_STEPS = 10000,
    STEP_GROWTH = 6,
    /* The first few may take so many times the work of all. */
    FIRST_WORK = 4,
    FIRST_FRESH_TRIALS = 12,
    ENOUGH_PAGES = 24,
    TOURNAMENT = 3,
};

ParentTrial parent_of(const TrialSearch *search, const Trial *trial, const ProgramRun *run) {
    ParentTrial parent = {*trial, run->counts.instructions, run->ending, run->instr};
    parent.trial.hints = run->hints;
    parent.pages = run->memory.all.count;
    if (run->ending == END_BUDGET)
        parent.trial.steps = search->steps;
    return parent;
}

const ParentTrial *good_parent(const TrialSearch *search, uint64_t hash) {
    const ParentTrial *chosen = NULL;
    for (unsigned i = 0; i < TOURNAMENT && search->parents.count; i++) {
        const ParentTrial *parent = search->parents.items[mix(hash, i) % search->parents.count];
        if (has_finished(parent) && (!chosen || parent->reach > chosen->reach))
            chosen = parent;
    }
    return chosen ? chosen : search->widest;
}

static bool is_far_better(const ParentTrial *parent, const ParentTrial *other) {
    if (!other || other->is_stale)
        return true;
    return has_finished(parent) != has_finished(other) ? has_finished(parent)
                                                       : 2 * parent->work < other->work;
}

/* One that touches little has sizes of 1 and strides of 0, which hide most mistakes. */
static bool is_wider(const ParentTrial *parent, const ParentTrial *other) {
    if (!other || parent->reach != other->reach)
        return !other || parent->reach > other->reach;
    if (parent->pages < ENOUGH_PAGES || other->pages < ENOUGH_PAGES)
        return parent->pages > other->pages;
    return is_far_better(parent, other);
}

TrialResult try_trial(TrialSearch *search, Arena *scratch, const Trial *trial,
                      const Probes *probes) {
    Checker *checker = search->checker;
    TrialResult result = run_trial(checker, scratch, trial, probes);
    ParentTrial parent = parent_of(search, trial, result.run);
    parent.reach = result.reach;
    ParentTrial *kept = NULL;
    if (result.has_advanced)
        search->last_advance = checker->verdict.trial_number;
    if (result.has_advanced || (result.is_unexplored && (probes || !checker->observed)) ||
        (result.is_observable && checker->observed <= 4)) {
        kept = arena_copy(checker->arena, &parent, sizeof parent);
        PUSH(checker->arena, search->parents, kept);
    }
    if (result.is_observable && is_wider(&parent, search->widest))
        search->widest = kept = kept ? kept : arena_copy(checker->arena, &parent, sizeof parent);
    for (uint32_t point = 0; point < point_count(checker->before); point++) {
        for (unsigned i = 0; i < 2; i++) {
            if (!(result.run->covered[point] & (i ? PASSED : RAN)) ||
                !is_far_better(&parent, search->leads[i][point]))
                continue;
            kept = kept ? kept : arena_copy(checker->arena, &parent, sizeof parent);
            search->leads[i][point] = kept;
        }
    }
    return result;
}

/* After the first few, two trials in three vary one that got somewhere new, mostly a late one. */
static Trial next_trial(TrialSearch *search) {
    const Checker *checker = search->checker;
    uint32_t number = checker->verdict.trial_number;
    uint64_t hash = mix(~checker->options->seed, number);
    uint32_t count = search->parents.count;
    Trial trial;
    if (count == 0 || search->fresh < FIRST_FRESH_TRIALS || number % 3 == 0) {
        trial = trial_fresh(checker->before, checker->options->seed, search->fresh++);
    } else {
        uint64_t one = mix(hash, 1) % count;
        uint64_t other = mix(hash, 2) % count;
        trial = trial_mutate(checker->before, &checker->profile,
                             &search->parents.items[one > other ? one : other]->trial, hash);
    }
    trial.steps = trial.steps > search->steps ? trial.steps : search->steps;
    return trial;
}

bool grow_budget(const TrialSearch *search, Trial *trial, const ProgramRun *run) {
    const Checker *checker = search->checker;
    uint64_t most = checker->options->steps;
    if (run->ending != END_BUDGET || trial->steps == most ||
        search->wasted > 2 * most + checker->work / 3)
        return false;
    trial->steps = trial->steps < most / STEP_GROWTH ? STEP_GROWTH * trial->steps : most;
    return true;
}

const ProgramRun *try_again(TrialSearch *search, Arena *scratch, const Trial *trial,
                            const Probes *probes) {
    arena_release(scratch);
    const ProgramRun *run = try_trial(search, scratch, trial, probes).run;
    if (run->ending == END_BUDGET)
        search->wasted += run->counts.instructions;
    return run;
}

void try_next(TrialSearch *search) {
    Checker *checker = search->checker;
    Arena scratch = {.heap = checker->arena->heap};
    Trial trial = next_trial(search);
    const ProgramRun *run = try_trial(search, &scratch, &trial, NULL).run;
    if (!checker->observed && checker->verdict.endings[END_BUDGET] % 3 == 0) {
        while (grow_budget(search, &trial, run))
            run = try_again(search, &scratch, &trial, NULL);
        if (checker->observed)
            search->steps = trial.steps;
    }
    arena_release(&scratch);
}

static bool wants_more(const TrialSearch *search) {
    const Checker *checker = search->checker;
    const CheckVerdict *verdict = &checker->verdict;
    uint64_t trials = checker->options->trials;
    uint64_t work =
        work_of_trials(checker->options) * (search->fresh < FIRST_FRESH_TRIALS ? FIRST_WORK : 1);
    bool is_advancing = verdict->trial_number < search->last_advance + trials / 2;
    return verdict->conclusion != CONCLUSION_DIFFER &&
           (verdict->trial_number < trials || is_advancing) && checker->work < work;
}

TrialSearch search_create(Checker *checker) {
    uint64_t steps = checker->options->steps;
    TrialSearch search = {.checker = checker, .steps = steps < SHORT_STEPS ? steps : SHORT_STEPS};
    for (unsigned i = 0; i < 2; i++)
        search.leads[i] =
            NEW_ARRAY(checker->arena, ParentTrial *, point_count(checker->before) + 1);
    return search;
}

void search_broadly(TrialSearch *search) {
    while (wants_more(search))
        try_next(search);
}
