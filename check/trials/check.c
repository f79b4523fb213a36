#include "check/trials/check.h"

#include "check/exec/loader.h"
#include "check/exec/symbols.h"
#include "check/trials/boundaries.h"
#include "check/trials/confirm.h"
#include "check/trials/corners.h"
#include "check/trials/loop_tests.h"
#include "check/trials/placements.h"
#include "check/trials/pursuit.h"
#include "check/trials/versions.h"

#include <string.h>

/* Returns whether the launch file has any launch of the function. */
static bool run_launches(Checker *checker) {
    const CheckOptions *options = checker->options;
    CheckVerdict *verdict = &checker->verdict;
    for (uint32_t i = 0; i < options->launches.count && !verdict->reason; i++) {
        const KernelLaunch *launch = &options->launches.items[i];
        if (strcmp(launch->kernel, function_name(checker->before->entry)) != 0)
            continue;
        checker->obstacle_depth = 0;
        Trial trial = trial_of_launch(launch, options->blocks);
        Arena scratch = {.heap = checker->arena->heap};
        trial.steps = options->steps;
        run_trial(checker, &scratch, &trial, NULL);
        arena_release(&scratch);
        if (checker->obstacle && !verdict->reason)
            conclude(checker, CONCLUSION_INCONCLUSIVE,
                     arena_format(checker->arena, "the launch on line %u stops: %s", launch->line,
                                  checker->obstacle),
                     checker->obstacle_statement, 0);
    }
    return verdict->trial_number > 0;
}

static void apply_promises(Checker *checker, const char *demangled) {
    const Promises *promises = &checker->options->promises;
    const ExecProgram *program = checker->before;
    checker->assumptions = promises_assumptions(promises, program->entry);
    checker->profile.parts_pointers = checker->assumptions & ASSUME_SAME_OR_DISJOINT;
    for (uint32_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        routine->assumptions = promises_assumptions(promises, routine->function);
    }
    for (uint32_t i = 0; program->entry->is_kernel && i < program->parameters.count; i++) {
        PlacedParameter parameter = program->parameters.items[i];
        for (uint32_t at = 0; at + 8 <= parameter.size; at += 4) {
            bool holds = promises_restrict(promises, program->entry, demangled, i, at, at + 8);
            checker->profile.fields[1 + parameter.offset + at].is_restrict = holds;
            checker->profile.fields[1 + parameter.offset + at].is_constant = true;
            checker->profile.has_restrict |= holds;
        }
    }
}

static bool same_formals(const SymbolList *a, const SymbolList *b) {
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (declared_size(a->items[i]) != declared_size(b->items[i]) ||
            a->items[i]->align != b->items[i]->align || a->items[i]->space != b->items[i]->space)
            return false;
    return true;
}

/* Of `.maxntid` or `.reqntid`, where an axis that is left out is 1. */
static uint32_t extent(const uint32_t threads[3], unsigned axis) {
    return threads[0] && !threads[axis] ? 1 : threads[axis];
}

static const char *interface_change(const Function *function, const Symbol *twin) {
    if (!twin || twin->space != SPACE_CODE || !twin->function->first)
        return "the second module does not define it";
    if (twin->function->is_kernel != function->is_kernel ||
        !same_formals(&function->inputs, &twin->function->inputs) ||
        !same_formals(&function->results, &twin->function->results))
        return "its signature has changed";
    for (unsigned i = 0; i < 3; i++)
        if (extent(function->max_threads, i) != extent(twin->function->max_threads, i) ||
            extent(function->required_threads, i) != extent(twin->function->required_threads, i))
            return "its launch bounds have changed";
    return NULL;
}

/* A branch counts whichever way it went, but another instruction only if its guard held. */
static uint32_t count_covered(const Checker *checker) {
    const CoverageDemand *demand = &checker->changes.demands[0];
    const uint8_t *other = checker->changes.version == WHOLE_BODY
                               ? demand->covered
                               : checker->other_version.demands[0].covered;
    uint32_t count = 0;
    for (uint32_t i = 0; i < demand->program->routines.count; i++) {
        const Routine *routine = demand->program->routines.items[i];
        for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
            const ExecInstr *instr = &routine->code.items[at];
            count += ((demand->covered[instr->id] | other[instr->id]) &
                      (instr->operation.action == DO_BRA ? REACHED : RAN)) != 0;
        }
    }
    return count;
}

static void conclude_unobserved(Checker *checker) {
    const char *reason = checker->verdict.endings[END_FINISHED] ? "nothing observable was reached"
                                                                : "no trial ran to its end";
    if (checker->obstacle)
        reason = arena_format(checker->arena, "%s; in the one that got furthest, %s", reason,
                              checker->obstacle);
    conclude(checker, CONCLUSION_INCONCLUSIVE, reason, checker->obstacle_statement, 0);
}

static void give_verdict(Checker *checker) {
    CheckVerdict *verdict = &checker->verdict;
    const SourceOffsets *unrun = verdict->unrun;
    verdict->covered = count_covered(checker);
    for (unsigned side = 0; side < 2; side++) {
        verdict->changed += changes_list(checker->arena, &checker->changes, side, false).count;
        verdict->unrun[side] = changes_list(checker->arena, &checker->changes, side, true);
    }
    if (!verdict->reason && !checker->observed)
        conclude_unobserved(checker);
    if (verdict->reason || unrun[0].count + unrun[1].count == 0)
        return;
    verdict->is_partial = true;
    conclude(checker, CONCLUSION_INCONCLUSIVE,
             arena_format(checker->arena,
                          "%u of the %u statements that differ did not run in a compared trial",
                          unrun[0].count + unrun[1].count, verdict->changed),
             unrun[0].count ? unrun[0].items[0] : 0, unrun[1].count ? unrun[1].items[0] : 0);
}

/* A few threads of each block would seldom be in one warp. */
static bool has_new_uniformity(const CoverageDemand *demand) {
    for (uint32_t i = 0; i < demand->program->routines.count; i++) {
        const Routine *routine = demand->program->routines.items[i];
        for (uint32_t at = 0; at + 1 < routine->code.count; at++)
            if (claims_uniformity(&routine->code.items[at]) &&
                demand->needs[routine->code.items[at].id])
                return true;
    }
    return false;
}

/* The trials that served for the fast path come first. Returns whether the fallback agreed. */
static bool try_fallback(Checker *checker, const TrialSearch *fast) {
    ForcedFallback forced = force_fallback(checker);
    TrialSearch search = search_create(checker);
    search.steps = fast->steps;
    memset(checker->explored, 0, point_count(checker->before));
    for (uint32_t i = 0; i < fast->parents.count && !checker->verdict.reason; i++) {
        Arena scratch = {.heap = checker->arena->heap};
        if (has_finished(fast->parents.items[i]))
            try_trial(&search, &scratch, &fast->parents.items[i]->trial, NULL);
        arena_release(&scratch);
    }
    checker->fitter = NULL;
    pursue_changes(&search);
    confirm_changes(&search);
    return release_fallback(checker, &forced);
}

static void repeat_parents(void *context) {
    const TrialSearch *search = context;
    Checker *checker = search->checker;
    for (uint32_t i = 0; i < search->parents.count && !checker->verdict.reason; i++) {
        Arena scratch = {.heap = checker->arena->heap};
        if (has_finished(search->parents.items[i]))
            run_trial(checker, &scratch, &search->parents.items[i]->trial, NULL);
        arena_release(&scratch);
    }
}

static void repeat_launches(void *checker) {
    run_launches(checker);
}

static void make_up_trials(Checker *checker) {
    const InputSpace *space =
        space_create(checker->arena, &checker->changes, &checker->profile, checker->assumptions);
    checker->space = space;
    if (space && space->formulas.falls_back)
        checker->fitter =
            arena_copy(checker->arena, &(TrialFitter){checker->arena, space}, sizeof(TrialFitter));
    TrialSearch search = search_create(checker);
    search_broadly(&search);
    with_slow_loops(checker, repeat_parents, &search);
    pursue_changes(&search);
    with_slow_loops(checker, repeat_parents, &search);
    confirm_changes(&search);
    run_placements(&search);
    need_failed_loop_tests(checker);
    EdgeSurvey survey = space ? survey_create(&search) : (EdgeSurvey){0};
    if (space && search.widest) {
        run_boundaries(&survey);
        run_corners(&survey);
        fail_entry_test(&survey);
    }
    if (checker->verdict.reason || !has_changed_fallback(checker) || try_fallback(checker, &search))
        return;
    /* It is a difference only if a launch that fails the test shows it too. */
    Trial suspect = checker->deciding_trial;
    Arena scratch = {.heap = checker->arena->heap};
    run_trial(checker, &scratch, &suspect, NULL);
    arena_release(&scratch);
    if (space)
        run_beyond_test(&survey, &suspect);
}

/* One launch takes one version, and the fallback's changes are no less checked for being forced. */
static void launch_fallback(Checker *checker) {
    const CheckOptions *options = checker->options;
    CheckOptions silent = *options;
    silent.on_run = NULL;
    checker->options = &silent;
    ForcedFallback forced = force_fallback(checker);
    run_launches(checker);
    release_fallback(checker, &forced);
    checker->options = options;
}

static void run_trials(Checker *checker, const char *demangled) {
    checker->profile = profile_create(checker->arena, checker->before);
    checker->explored = NEW_ARRAY(checker->arena, uint8_t, point_count(checker->before) + 1);
    find_versions(checker);
    find_loop_tests(checker);
    checker->before->is_cooperative |=
        has_new_uniformity(&checker->changes.demands[1]) ||
        (has_changed_fallback(checker) && has_new_uniformity(&checker->other_version.demands[1]));
    if (checker->before->is_cooperative && !checker->before->entry->required_threads[0])
        checker->before->most_threads = (uint32_t)checker->options->threads;
    apply_promises(checker, demangled);
    bool is_launched = run_launches(checker);
    if (is_launched)
        with_slow_loops(checker, repeat_launches, checker);
    else
        make_up_trials(checker);
    if (is_launched && !checker->verdict.reason && has_changed_fallback(checker))
        launch_fallback(checker);
    join_versions(checker, !is_launched);
    give_verdict(checker);
}

CheckVerdict check_function(Arena *arena, const Module *before, const Module *after,
                            const Function *function, const char *demangled,
                            const CheckOptions *options) {
    Checker checker = {.arena = arena, .options = options};
    const Symbol *twin = find_module_symbol(after, function_name(function));
    const char *change = interface_change(function, twin);
    if (change) {
        conclude(&checker, CONCLUSION_DIFFER, change, function->span.begin, 0);
        return checker.verdict;
    }
    checker.before = program_build(arena, before, function, NULL);
    checker.after = program_build(arena, after, twin->function, checker.before);
    checker.verdict.instructions = checker.before->instr_count;
    const char *refusal =
        checker.before->refusal ? checker.before->refusal : checker.after->refusal;
    if (refusal)
        conclude(&checker, CONCLUSION_INCONCLUSIVE, refusal, 0, 0);
    else
        run_trials(&checker, demangled);
    return checker.verdict;
}
