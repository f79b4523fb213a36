/* A function that got worse loses its fast paths and then one pass after another until it is no
 * worse, and then gets back each that it can bear. If it is worse with none, its callees are left
 * alone too, and at last the module. All functions take their steps together, so a step is one run
 * of ptxas. */
#include "programs/wrap/guard.h"

#include "programs/wrap/inspect.h"

#include <string.h>

static const char fast_paths[] = "fast-paths";

typedef struct Suspect {
    const PtxasFigures *before;
    const char *reason; /* how it first got worse; NULL while it has not */
    Words passes;       /* that rewrote it, in the order of their loss */
    bool *is_lost;      /* for each of those */
    size_t reach;       /* how many of them were ever lost */
    bool is_hopeless;   /* it was worse with none */
} Suspect;

typedef struct Guard {
    PtxasJob *job;
    JobAttempt *attempt;
    Words first_choices;
    const char *rewrites, *untested; /* from list_rewrites, with fast paths and without */
    Suspect *suspects;
    size_t count;
    Words callees; /* of the hopeless */
    bool keeps_module;
} Guard;

static Words lost_passes(const Suspect *suspect) {
    Words lost = {0};
    for (size_t i = 0; i < suspect->passes.count; i++)
        if (suspect->is_lost[i])
            words_push(&lost, suspect->passes.items[i]);
    return lost;
}

static bool is_kept(const Suspect *suspect) {
    return suspect->reason && lost_passes(suspect).count == suspect->passes.count;
}

static void try_again(Guard *guard) {
    Words choices = words_copy(guard->first_choices);
    for (size_t i = 0; i < guard->count; i++) {
        const Suspect *suspect = &guard->suspects[i];
        if (is_kept(suspect))
            words_push(&choices, format("--skip=%s", suspect->before->name));
        else if (suspect->reason)
            words_push(&choices, format("--disable=%s:%s", words_join(lost_passes(suspect), ","),
                                        suspect->before->name));
    }
    for (size_t i = 0; i < guard->callees.count; i++)
        words_push(&choices, format("--skip=%s", guard->callees.items[i]));
    if (guard->keeps_module)
        words_push(&choices, keep_original_flag);
    guard->job->choices = choices;
    *guard->attempt = attempt_choices(guard->job);
}

static bool can_go_on(const Guard *guard) {
    return guard->attempt->assembly.status == 0 && !guard->attempt->rewrite.failure &&
           !guard->keeps_module;
}

static const char *regression_of(const Guard *guard, const Suspect *suspect) {
    const PtxasFigures *after =
        figures_find(guard->attempt->assembly.figures, suspect->before->name);
    return after ? figures_regression(suspect->before, after) : NULL;
}

/* .nc gains least by itself, and lets ptxas hold most in registers. Of the other passes, the later
 * ones build on the earlier. */
static Words passes_by_suspicion(void) {
    static const char first[] = "promote-nc";
    size_t count = 0;
    while (ptxopt_pass(count))
        count++;
    Words passes = words_of(first);
    while (count-- > 0)
        if (!same_text(ptxopt_pass(count)->name, first))
            words_push(&passes, ptxopt_pass(count)->name);
    return passes;
}

static void find_rewrites(Guard *guard) {
    const PtxasJob *job = guard->job;
    Words choices = words_copy(guard->first_choices);
    guard->rewrites = list_rewrites(job->settings, job->input, choices);
    words_push(&choices, format("--disable=%s", fast_paths));
    guard->untested = list_rewrites(job->settings, job->input, choices);
}

/* All that -O3 adds goes in one step, since it goes with fast-paths. */
static Words passes_to_lose(const Guard *guard, const char *function) {
    Words passes = passes_by_suspicion();
    Words untested = {0};
    bool is_tuned = false;
    for (size_t i = 0; i < passes.count; i++) {
        size_t count = count_rewrites(guard->untested, passes.items[i], function);
        is_tuned |= count != count_rewrites(guard->rewrites, passes.items[i], function);
        if (count > 0)
            words_push(&untested, passes.items[i]);
    }
    Words all = is_tuned ? words_of(fast_paths) : (Words){0};
    words_extend(&all, untested);
    return all;
}

static void accuse(Guard *guard, Suspect *suspect, const char *reason) {
    if (!guard->rewrites)
        find_rewrites(guard);
    suspect->passes = passes_to_lose(guard, suspect->before->name);
    suspect->is_lost =
        arena_zeroed(&wrapper_arena, suspect->passes.count, sizeof *suspect->is_lost);
    suspect->reason = reason;
}

/* Returns false if it has none left. */
static bool lose_a_pass(Suspect *suspect) {
    size_t next = 0;
    while (next < suspect->passes.count && suspect->is_lost[next])
        next++;
    if (next == suspect->passes.count)
        return false;
    suspect->is_lost[next] = true;
    if (suspect->reach <= next)
        suspect->reach = next + 1;
    return true;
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
        bool has_stepped = false;
        Words worse = {0};
        for (size_t i = 0; i < guard->count; i++) {
            Suspect *suspect = &guard->suspects[i];
            const char *reason = regression_of(guard, suspect);
            if (!reason)
                continue;
            if (!suspect->reason)
                accuse(guard, suspect, reason);
            suspect->is_hopeless = !lose_a_pass(suspect);
            has_stepped |= !suspect->is_hopeless;
            words_push(&worse, suspect->before->name);
        }
        if (worse.count == 0)
            return;
        guard->keeps_module = !has_stepped && !keep_callees(guard, worse);
        try_again(guard);
    }
}

/* The last pass that a function lost is the one that cured it. */
static bool may_regain(const Suspect *suspect, size_t pass) {
    return pass + 1 < suspect->reach && !suspect->is_hopeless;
}

static void give_back(Guard *guard) {
    bool is_current = true;
    for (size_t pass = 0; can_go_on(guard); pass++) {
        bool has_stepped = false;
        for (size_t i = 0; i < guard->count; i++) {
            if (may_regain(&guard->suspects[i], pass)) {
                guard->suspects[i].is_lost[pass] = false;
                has_stepped = true;
            }
        }
        if (!has_stepped)
            break;
        try_again(guard);
        is_current = true;
        for (size_t i = 0; i < guard->count; i++) {
            Suspect *suspect = &guard->suspects[i];
            if (may_regain(suspect, pass) && regression_of(guard, suspect)) {
                suspect->is_lost[pass] = true;
                is_current = false;
            }
        }
    }
    if (!is_current)
        try_again(guard);
}

static const char *note_on(const Suspect *suspect) {
    const char *name = readable_name(suspect->before->name);
    const char *lost = words_join(lost_passes(suspect), " and ");
    if (!is_kept(suspect))
        return format("left %s out of '%s': %s", lost, name, suspect->reason);
    if (suspect->is_hopeless)
        return format("kept the original of '%s': %s", name, suspect->reason);
    return format("kept the original of '%s': %s, and only %s had changed it", name,
                  suspect->reason, lost);
}

GuardVerdict guard_attempt(PtxasJob *job, JobAttempt *attempt, FigureList before) {
    Guard guard = {job, attempt, job->choices, .count = before.count};
    guard.suspects = arena_zeroed(&wrapper_arena, before.count, sizeof *guard.suspects);
    for (size_t i = 0; i < before.count; i++)
        guard.suspects[i].before = &before.items[i];
    back_off(&guard);
    give_back(&guard);
    back_off(&guard); /* what one function got back may have harmed its caller */

    GuardVerdict verdict = {.kept = words_copy(guard.callees)};
    for (size_t i = 0; i < guard.count; i++) {
        if (is_kept(&guard.suspects[i]))
            words_push(&verdict.kept, guard.suspects[i].before->name);
        if (guard.suspects[i].reason)
            words_push(&verdict.notes, note_on(&guard.suspects[i]));
    }
    if (guard.keeps_module)
        words_push(&verdict.notes, "that was not enough, so the whole module was kept");
    return verdict;
}
