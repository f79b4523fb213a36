/* A function that got worse loses one pass after another until it is no worse, and then gets back
 * each that it can bear. If it is worse with none, its callees are left alone too, and at last the
 * module. All functions take their steps together, so a step is one run of ptxas, on the kernels
 * that took it. The last run is of the whole module, and is judged like the others. */
#include "programs/wrap/guard.h"

#include "programs/wrap/inspect.h"
#include "programs/wrap/lengths.h"
#include "programs/wrap/suspect.h"

typedef struct Guard {
    PtxasJob *job;
    JobAttempt *attempt;
    Words first_choices;
    RewriteLists rewrites; /* with those */
    Suspect *suspects;
    size_t count;
    size_t kernel_count; /* in the module */
    Words callees;       /* of the hopeless */
    bool keeps_module;
    bool is_partial;  /* the attempt is not what the job's output should be */
    bool is_last;     /* so every step is of the whole module */
    Words excused;    /* from their length, in this attempt; */
    bool has_excused; /* found on demand */
} Guard;

/* Those that took a step, as far as ptxas must be asked about them. */
typedef struct Step {
    bool is_taken;
    bool needs_module;
    Words kernels;
} Step;

/* A kernel that is kept is as it was but for its callees, which the last run will show. */
static void add_to_step(Step *step, const Suspect *suspect) {
    step->is_taken = true;
    step->needs_module |= !suspect->before->sm;
    if (!suspect_is_kept(suspect))
        words_push(&step->kernels, suspect->before->name);
}

static Words choices_of(const Guard *guard) {
    Words choices = words_copy(guard->first_choices);
    for (size_t i = 0; i < guard->count; i++)
        if (guard->suspects[i].reason)
            words_push(&choices, suspect_flag(&guard->suspects[i]));
    for (size_t i = 0; i < guard->callees.count; i++)
        words_push(&choices, format("--skip=%s", guard->callees.items[i]));
    if (guard->keeps_module)
        words_push(&choices, keep_original_flag);
    return choices;
}

/* Without `kernels`, of the whole module. */
static void try_again(Guard *guard, Words kernels) {
    PtxasJob *job = guard->job;
    job->choices = choices_of(guard);
    guard->has_excused = false;
    guard->is_partial = kernels.count > 0;
    if (guard->is_partial) {
        RewrittenFile rewrite = rewrite_file(job->settings, job->input, job->name, job->choices);
        *guard->attempt = (JobAttempt){rewrite, assemble_kernels(job, rewrite.path, kernels)};
    } else {
        *guard->attempt = attempt_choices(job);
        count_output(job, &guard->attempt->assembly);
    }
}

/* Where most of the module is to be assembled anyway, all of it may spare the last run. */
static void take_step(Guard *guard, Step step) {
    bool is_whole = guard->is_last || step.needs_module || !can_choose_kernels(guard->job) ||
                    4 * step.kernels.count > 3 * guard->kernel_count;
    try_again(guard, is_whole ? (Words){0} : step.kernels);
}

static bool can_go_on(const Guard *guard) {
    return guard->attempt->assembly.status == 0 && !guard->attempt->rewrite.failure &&
           !guard->keeps_module;
}

static bool may_be_longer(Guard *guard, const char *function) {
    const PtxasJob *job = guard->job;
    if (!guard->has_excused)
        guard->excused = longer_by_design(guard->attempt->rewrite.path,
                                          list_rewrites(job->settings, job->input, job->choices));
    guard->has_excused = true;
    return words_have(guard->excused, function);
}

static const char *regression_of(Guard *guard, const Suspect *suspect) {
    const PtxasFigures *before = suspect->before;
    const PtxasFigures *after = figures_find(guard->attempt->assembly.figures, before->name);
    if (!after)
        return NULL;
    const char *reason = figures_regression(before, after);
    if (reason)
        return reason;
    reason = figures_lengthening(before, after);
    return reason && !may_be_longer(guard, before->name) ? reason : NULL;
}

static RewriteLists rewrites_of(Guard *guard) {
    const PtxasJob *job = guard->job;
    if (!guard->rewrites.all) {
        Words choices = words_copy(guard->first_choices);
        guard->rewrites.all = list_rewrites(job->settings, job->input, choices);
        words_push(&choices, format("--disable=%s", fast_paths_name));
        guard->rewrites.untested = list_rewrites(job->settings, job->input, choices);
    }
    return guard->rewrites;
}

static bool keep_callees(Guard *guard, Words callers) {
    Words reached = callees_of(guard->job->input, callers);
    size_t count = guard->callees.count;
    for (size_t i = 0; i < reached.count; i++)
        if (!words_have(callers, reached.items[i]) && !words_have(guard->callees, reached.items[i]))
            words_push(&guard->callees, reached.items[i]);
    return guard->callees.count > count;
}

static void back_off(Guard *guard) {
    while (can_go_on(guard)) {
        Step step = {0};
        Words worse = {0};
        for (size_t i = 0; i < guard->count; i++) {
            Suspect *suspect = &guard->suspects[i];
            const char *reason = regression_of(guard, suspect);
            if (!reason)
                continue;
            if (!suspect->reason)
                suspect_accuse(suspect, reason, rewrites_of(guard));
            suspect->is_hopeless = !suspect_lose_a_pass(suspect);
            if (!suspect->is_hopeless)
                add_to_step(&step, suspect);
            words_push(&worse, suspect->before->name);
        }
        if (worse.count == 0)
            return;
        guard->keeps_module = !step.is_taken && !keep_callees(guard, worse);
        take_step(guard, step);
    }
}

static void give_back(Guard *guard, size_t pass) {
    Step step = {0};
    bool *has_regained = arena_zeroed(&wrapper_arena, guard->count, sizeof *has_regained);
    for (size_t i = 0; i < guard->count; i++) {
        has_regained[i] = suspect_may_regain(&guard->suspects[i], pass);
        if (has_regained[i]) {
            guard->suspects[i].is_lost[pass] = false;
            add_to_step(&step, &guard->suspects[i]);
        }
    }
    if (!step.is_taken)
        return;
    take_step(guard, step);
    for (size_t i = 0; i < guard->count; i++) {
        if (has_regained[i] && regression_of(guard, &guard->suspects[i])) {
            guard->suspects[i].is_lost[pass] = true;
            guard->is_partial = true;
        }
    }
}

static GuardVerdict verdict_of(const Guard *guard) {
    GuardVerdict verdict = {.kept = words_copy(guard->callees)};
    for (size_t i = 0; i < guard->count; i++) {
        const Suspect *suspect = &guard->suspects[i];
        if (suspect_is_kept(suspect))
            words_push(&verdict.kept, suspect->before->name);
        if (suspect->reason)
            words_push(&verdict.notes, suspect_note(suspect));
    }
    if (guard->keeps_module)
        words_push(&verdict.notes, "that was not enough, so the whole module was kept");
    return verdict;
}

GuardVerdict guard_attempt(PtxasJob *job, JobAttempt *attempt, FigureList before) {
    Guard guard = {job, attempt, job->choices, .count = before.count};
    if (before.count == 0 || !can_go_on(&guard))
        return (GuardVerdict){0};
    guard.suspects = arena_zeroed(&wrapper_arena, before.count, sizeof *guard.suspects);
    for (size_t i = 0; i < before.count; i++)
        guard.suspects[i].before = &before.items[i];
    for (size_t i = 0; i < attempt->assembly.figures.count; i++)
        guard.kernel_count += attempt->assembly.figures.items[i].sm != 0;
    count_output(job, &attempt->assembly);
    back_off(&guard);
    for (size_t pass = 0; ptxopt_pass(pass) && can_go_on(&guard); pass++)
        give_back(&guard, pass);
    guard.is_last = true;
    if (guard.is_partial)
        try_again(&guard, (Words){0});
    back_off(&guard); /* what one function got back may have harmed its caller */
    return verdict_of(&guard);
}
