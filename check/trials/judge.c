#include "check/trials/judge.h"

#include "check/exec/schedule.h"
#include "check/trials/compare.h"

#include <string.h>

/* Of trials that failed before their inputs were understood. */
enum { MAX_RETRIES = 256 };

static void add_counts(RunCounts *total, const RunCounts *counts) {
    total->instructions += counts->instructions;
    total->nc_loads += counts->nc_loads;
    total->atomics += counts->atomics;
    for (unsigned space = 0; space < COUNTED_SPACES; space++) {
        total->loads[space] += counts->loads[space];
        total->stores[space] += counts->stores[space];
    }
}

void conclude(Checker *checker, CheckConclusion conclusion, const char *reason,
              uint32_t before_statement, uint32_t after_statement) {
    checker->verdict.conclusion = conclusion;
    checker->verdict.reason = arena_string(checker->arena, reason, strlen(reason));
    checker->verdict.before_statement = before_statement;
    checker->verdict.after_statement = after_statement;
}

/* Keeps what stopped the run that got furthest, in case nothing is observed. */
static void note_ending(Checker *checker, const ProgramRun *run) {
    bool finished = run->ending == END_FINISHED;
    uint32_t depth = 1 + finished;
    for (uint32_t i = 0; i < run->program->instr_count; i++)
        depth += run->covered[i] != 0;
    if (run->ending == END_UNSUPPORTED) {
        conclude(checker, CONCLUSION_INCONCLUSIVE, run->reason, run->stmt->span.begin, 0);
    } else if (depth > checker->obstacle_depth) {
        checker->obstacle =
            finished ? NULL : arena_string(checker->arena, run->reason, strlen(run->reason));
        checker->obstacle_statement = finished ? 0 : run->stmt->span.begin;
        checker->obstacle_depth = depth;
    }
}

static void judge(Checker *checker, Arena *scratch, TrialInputs *inputs, TrialResult *result) {
    const ProgramRun *before = result->run;
    if (checker->options->on_run)
        checker->options->on_run(inputs, before, checker->options->context);
    /* A rewrite may take more steps than what it replaces. */
    const ProgramRun *after =
        run_program(scratch, checker->after, inputs, before, 8 * inputs->trial->steps);
    result->has_advanced = changes_cover(&checker->changes, before, after);
    if (checker->changes.version != WHOLE_BODY)
        changes_cover(&checker->other_version, before, after);
    for (uint32_t point = 0; point < point_count(checker->after); point++)
        result->reach += (after->covered[point] & checker->changes.demands[1].needs[point]) != 0;
    checker->work += after->counts.instructions;
    if (after->ending != END_FINISHED) {
        bool faults = after->ending == END_FAULT;
        const char *format = faults ? "the second module faults" : "in the second module";
        conclude(checker, faults ? CONCLUSION_DIFFER : CONCLUSION_INCONCLUSIVE,
                 arena_format(scratch, "%s: %s", format, after->reason), 0,
                 after->stmt->span.begin);
        return;
    }
    add_counts(&checker->verdict.before, &before->counts);
    add_counts(&checker->verdict.after, &after->counts);
    RunComparison comparison = compare_runs(scratch, inputs, before, after);
    if (comparison.difference)
        conclude(checker, CONCLUSION_DIFFER, comparison.difference, comparison.before_statement,
                 comparison.after_statement);
    result->is_observable = comparison.is_observable;
    checker->observed += comparison.is_observable;
}

/* Whether comparing the run could bring the verdict nearer. */
static bool is_worth_comparing(const Checker *checker, const ProgramRun *run) {
    const CoverageDemand *first = &checker->changes.demands[0];
    bool has_needs = false;
    for (uint32_t point = 0; point < point_count(run->program); point++) {
        if (run->covered[point] & ~first->covered[point])
            return true;
        has_needs |= unmet_need(first, point) != 0;
    }
    return !has_needs || !checker->observed;
}

static void keep_deciding_trial(Checker *checker, const Trial *trial) {
    checker->deciding_trial = *trial;
    if (trial->pin_count)
        checker->deciding_trial.pins =
            arena_copy(checker->arena, trial->pins, trial->pin_count * sizeof *trial->pins);
}

TrialResult run_trial(Checker *checker, Arena *scratch, const Trial *asked, const Probes *probes) {
    const Trial *trial = asked;
    TrialInputs inputs;
    const ProgramRun *before = NULL;
    for (;;) {
        uint32_t discoveries = checker->profile.discoveries;
        if (checker->fitter && !asked->pins)
            trial = fit_trial(checker->fitter, scratch, asked);
        inputs =
            inputs_create(scratch, checker->before, &checker->profile, trial, checker->assumptions);
        inputs.probes = probes;
        if (probes)
            probes_clear(probes, checker->before);
        before = run_program(scratch, checker->before, &inputs, NULL, trial->steps);
        checker->work += before->counts.instructions;
        if (before->ending != END_FAULT || trial->launch ||
            discoveries == checker->profile.discoveries || checker->retries++ >= MAX_RETRIES)
            break;
        arena_release(scratch);
    }

    CheckVerdict *verdict = &checker->verdict;
    verdict->trial_number++;
    memcpy(verdict->grid, trial->grid, sizeof verdict->grid);
    memcpy(verdict->block, trial->block, sizeof verdict->block);
    TrialResult result = {.run = before,
                          .is_unexplored = merge_coverage(checker->explored, before)};
    note_ending(checker, before);
    if (before->ending == END_FINISHED && probes && !is_worth_comparing(checker, before))
        return result;
    verdict->endings[before->ending]++;
    if (before->ending == END_FINISHED)
        judge(checker, scratch, &inputs, &result);
    if (verdict->reason)
        keep_deciding_trial(checker, trial);
    return result;
}
