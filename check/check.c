/* Tries inputs on the first module, and compares the second on each that the first gets through. */
#include "check/check.h"

#include "check/compare.h"

#include <string.h>

enum {
    /* A thread's budget until it proves too small: most loops can be made short. */
    SHORT_STEPS = 10000,
    /* Of trials that failed before their inputs were understood. */
    MAX_RETRIES = 256,
    /* The steps that a trial may take on average. A costly kernel gets fewer trials. */
    WORK_PER_TRIAL = 16000,
    /* While nothing has been observed, so many times the trials and the work are allowed. */
    PATIENT_TRIALS = 10,
    PATIENT_WORK = 6,
    FIRST_FRESH_TRIALS = 12,
};

typedef struct Checker {
    Arena *arena;
    const CheckOptions *options;
    Program *before, *after;
    Profile profile;
    uint32_t assumptions;
    uint64_t steps, work;
    uint32_t retries, observed;
    uint32_t last_advance;       /* the last trial that compared new instructions */
    uint8_t *explored, *covered; /* by any run, and by a compared one */
    LIST(Trial) parents;
    Verdict verdict;
    const char *obstacle;
    uint32_t obstacle_statement, obstacle_depth;
} Checker;

static void add_counts(Counts *total, const Counts *counts) {
    total->instructions += counts->instructions;
    total->nc_loads += counts->nc_loads;
    total->atomics += counts->atomics;
    for (unsigned space = 0; space < COUNTED_SPACES; space++) {
        total->loads[space] += counts->loads[space];
        total->stores[space] += counts->stores[space];
    }
}

/* Returns how many instructions are new to `all`. */
static uint32_t merge_coverage(uint8_t *all, const Run *run) {
    uint32_t added = 0;
    for (uint32_t i = 0; i < run->program->instr_count; i++) {
        added += run->covered[i] && !all[i];
        all[i] |= run->covered[i];
    }
    return added;
}

static void conclude(Checker *checker, Conclusion conclusion, const char *reason,
                     uint32_t before_statement, uint32_t after_statement) {
    checker->verdict.conclusion = conclusion;
    checker->verdict.reason = arena_string(checker->arena, reason, strlen(reason));
    checker->verdict.before_statement = before_statement;
    checker->verdict.after_statement = after_statement;
}

/* Keeps what stopped the run that got furthest, in case nothing is observed. */
static void note_ending(Checker *checker, const Run *run) {
    bool finished = run->ending == END_FINISHED;
    uint32_t depth = 1 + finished;
    for (uint32_t i = 0; i < run->program->instr_count; i++)
        depth += run->covered[i];
    if (run->ending == END_UNSUPPORTED) {
        conclude(checker, CONCLUSION_INCONCLUSIVE, run->reason, run->stmt->span.begin, 0);
    } else if (depth > checker->obstacle_depth) {
        checker->obstacle =
            finished ? NULL : arena_string(checker->arena, run->reason, strlen(run->reason));
        checker->obstacle_statement = finished ? 0 : run->stmt->span.begin;
        checker->obstacle_depth = depth;
    }
}

/* Returns whether the trial showed anything. */
static bool judge(Checker *checker, Arena *scratch, Inputs *inputs, const Run *before) {
    if (checker->options->on_run)
        checker->options->on_run(inputs, before, checker->options->context);
    /* A rewrite may take more steps than what it replaces. */
    const Run *after = run_program(scratch, checker->after, inputs, 8 * checker->steps);
    checker->verdict.covered += merge_coverage(checker->covered, before);
    checker->work += after->counts.instructions;
    if (after->ending != END_FINISHED) {
        bool faults = after->ending == END_FAULT;
        const char *format = faults ? "the second module faults" : "in the second module";
        conclude(checker, faults ? CONCLUSION_DIFFER : CONCLUSION_INCONCLUSIVE,
                 arena_format(scratch, "%s: %s", format, after->reason), 0,
                 after->stmt->span.begin);
        return false;
    }
    add_counts(&checker->verdict.before, &before->counts);
    add_counts(&checker->verdict.after, &after->counts);
    Comparison comparison = compare_runs(scratch, inputs, before, after);
    if (comparison.difference)
        conclude(checker, CONCLUSION_DIFFER, comparison.difference, comparison.before_statement,
                 comparison.after_statement);
    return comparison.is_observable;
}

static void run_trial(Checker *checker, const Trial *trial) {
    Arena scratch = {.heap = checker->arena->heap};
    Inputs inputs;
    const Run *before = NULL;
    for (;;) {
        uint32_t discoveries = checker->profile.discoveries;
        inputs = inputs_create(&scratch, checker->before, &checker->profile, trial,
                               checker->assumptions);
        before = run_program(&scratch, checker->before, &inputs, checker->steps);
        checker->work += before->counts.instructions;
        if (before->ending != END_FAULT || trial->launch ||
            discoveries == checker->profile.discoveries || checker->retries++ >= MAX_RETRIES)
            break;
        arena_release(&scratch);
    }

    Verdict *verdict = &checker->verdict;
    verdict->trial_number++;
    verdict->endings[before->ending]++;
    memcpy(verdict->grid, trial->grid, sizeof verdict->grid);
    memcpy(verdict->block, trial->block, sizeof verdict->block);
    uint32_t covered = verdict->covered;
    bool is_promising = merge_coverage(checker->explored, before) > 0 && !checker->observed;
    note_ending(checker, before);
    if (before->ending == END_FINISHED && judge(checker, &scratch, &inputs, before))
        is_promising |= ++checker->observed <= 4;
    if (verdict->covered > covered)
        checker->last_advance = verdict->trial_number;
    if (is_promising || verdict->covered > covered) {
        PUSH(checker->arena, checker->parents, *trial);
        checker->parents.items[checker->parents.count - 1].hints = before->hints;
    }
    arena_release(&scratch);
}

static bool wants_more(const Checker *checker) {
    const Verdict *verdict = &checker->verdict;
    uint64_t trials = checker->options->trials;
    uint64_t work = trials * WORK_PER_TRIAL;
    if (verdict->conclusion == CONCLUSION_DIFFER)
        return false;
    if (!checker->observed && !verdict->reason)
        return verdict->trial_number < PATIENT_TRIALS * trials &&
               checker->work < PATIENT_WORK * work;
    if (verdict->trial_number < FIRST_FRESH_TRIALS)
        work *= PATIENT_WORK;
    bool is_advancing = verdict->trial_number < checker->last_advance + trials / 2;
    return (verdict->trial_number < trials || is_advancing) && checker->work < work;
}

static void search(Checker *checker) {
    const CheckOptions *options = checker->options;
    const Verdict *verdict = &checker->verdict;
    uint32_t fresh = 0;
    checker->steps = options->steps < SHORT_STEPS ? options->steps : SHORT_STEPS;
    while (wants_more(checker)) {
        /* After the first few, two trials in three vary one that got somewhere new, the later the
         * likelier. */
        uint64_t hash = mix(~options->seed, verdict->trial_number);
        uint32_t count = checker->parents.count;
        Trial trial;
        if (count == 0 || fresh < FIRST_FRESH_TRIALS || verdict->trial_number % 3 == 0) {
            trial = trial_fresh(checker->before, options->seed, fresh++);
        } else {
            uint64_t one = mix(hash, 1) % count;
            uint64_t other = mix(hash, 2) % count;
            trial = trial_mutate(checker->before, &checker->profile,
                                 &checker->parents.items[one > other ? one : other], hash);
        }
        uint32_t spent = verdict->endings[END_BUDGET];
        run_trial(checker, &trial);
        if (verdict->endings[END_BUDGET] > spent && !checker->observed && spent % 3 == 2)
            checker->steps =
                checker->steps < options->steps / 6 ? 6 * checker->steps : options->steps;
    }
}

/* Returns whether the launch file has any launch of the function. */
static bool run_launches(Checker *checker) {
    const CheckOptions *options = checker->options;
    Verdict *verdict = &checker->verdict;
    checker->steps = options->steps;
    for (uint32_t i = 0; i < options->launches.count && !verdict->reason; i++) {
        const Launch *launch = &options->launches.items[i];
        if (strcmp(launch->kernel, function_name(checker->before->entry)) != 0)
            continue;
        checker->obstacle_depth = 0;
        Trial trial = trial_of_launch(launch, options->blocks);
        run_trial(checker, &trial);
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
    const Program *program = checker->before;
    checker->assumptions = promises_assumptions(promises, program->entry);
    for (uint32_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        routine->assumptions = promises_assumptions(promises, routine->function);
    }
    for (uint32_t i = 0; program->entry->is_kernel && i < program->parameters.count; i++) {
        Parameter parameter = program->parameters.items[i];
        for (uint32_t at = 0; at + 8 <= parameter.size; at += 4)
            checker->profile.fields[1 + parameter.offset + at].is_restrict =
                promises_restrict(promises, program->entry, demangled, i, at, at + 8);
    }
}

static bool same_formals(const SymbolList *a, const SymbolList *b) {
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (symbol_size(a->items[i]) != symbol_size(b->items[i]) ||
            a->items[i]->align != b->items[i]->align || a->items[i]->space != b->items[i]->space)
            return false;
    return true;
}

static const char *interface_change(const Function *function, const Symbol *twin) {
    if (!twin || twin->space != SPACE_CODE || !twin->function->first)
        return "the second module does not define it";
    if (twin->function->is_kernel != function->is_kernel ||
        !same_formals(&function->inputs, &twin->function->inputs) ||
        !same_formals(&function->results, &twin->function->results))
        return "its signature has changed";
    return NULL;
}

static void run_trials(Checker *checker, const char *demangled) {
    const Program *program = checker->before;
    checker->profile = profile_create(checker->arena, program);
    checker->explored = NEW_ARRAY(checker->arena, uint8_t, program->instr_count + 1);
    checker->covered = NEW_ARRAY(checker->arena, uint8_t, program->instr_count + 1);
    apply_promises(checker, demangled);
    if (!run_launches(checker))
        search(checker);
    if (checker->verdict.reason || checker->observed)
        return;
    const char *reason = checker->verdict.endings[END_FINISHED] ? "nothing observable was reached"
                                                                : "no trial ran to its end";
    if (checker->obstacle)
        reason = arena_format(checker->arena, "%s; in the one that got furthest, %s", reason,
                              checker->obstacle);
    conclude(checker, CONCLUSION_INCONCLUSIVE, reason, checker->obstacle_statement, 0);
}

Verdict check_function(Arena *arena, const Module *before, const Module *after,
                       const Function *function, const char *demangled,
                       const CheckOptions *options) {
    Checker checker = {.arena = arena, .options = options};
    const Symbol *twin = symbol_named(after, function_name(function));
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
