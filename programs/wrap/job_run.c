#include "programs/wrap/job_run.h"

#include "programs/shared/output.h"
#include "programs/wrap/baseline.h"
#include "programs/wrap/demands.h"
#include "programs/wrap/guard.h"
#include "programs/wrap/hand_over.h"
#include "programs/wrap/inspect.h"
#include "programs/wrap/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool reject_local_copies(const PtxasJob *job, FigureList figures) {
    Words copiers = parameter_copiers(job->ptx);
    bool found = false;
    for (size_t i = 0; i < figures.count; i++) {
        const PtxasFigures *function = &figures.items[i];
        if (function->stack == 0 || !words_have(copiers, function->name))
            continue;
        raise_objection(
            job->settings,
            format("%s: '%s' copies a by-value parameter to its stack frame of %u bytes; "
                   "--remarks says why [--fail-on=local-copy]",
                   job->name, readable_name(function->name), function->stack));
        found = true;
    }
    return found;
}

/* A launch runs one version of a kernel, so the report counts it without its fallback. */
static void count_fast_paths(const PtxasJob *job, FigureList figures) {
    Words flags = words_copy(job->choices);
    words_push(&flags, "--fallback=trap");
    const char *ptx = rewrite_aside(job->settings, job->input, flags);
    FigureList alone = assemble_kernels(job, ptx, (Words){0}).figures;
    for (size_t i = 0; i < figures.count; i++) {
        PtxasFigures *function = &figures.items[i];
        const PtxasFigures *fast = figures_find(alone, function->name);
        if (fast && fast->instructions != function->instructions) {
            function->whole = function->instructions;
            function->instructions = fast->instructions;
            function->loads = fast->loads;
            function->stores = fast->stores;
            function->waits = fast->waits;
        }
    }
}

static void count_instructions(const PtxasJob *job, const Assembly *assembly) {
    count_output(job, assembly);
    const char *text = assembly->ptx == job->input ? NULL : read_text(assembly->ptx);
    if (text && strstr(text, "$ptxopt_fallback"))
        count_fast_paths(job, assembly->figures);
}

static void print_outcome(const PtxasJob *job, const JobAttempt *attempt, FigureList before,
                          GuardVerdict verdict) {
    const char *architecture = job->ptxas.architecture;
    const char *title = architecture ? format("%s (%s)", job->name, architecture) : job->name;
    char *text = NULL;
    size_t size = 0;
    /* Gathered into one write, so that the reports of parallel jobs do not interleave. */
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    fputs(attempt->rewrite.messages, stream);
    for (size_t i = 0; i < verdict.notes.count; i++)
        fprintf(stream, "%s: note: %s [--guard]\n", title, verdict.notes.items[i]);
    if (job->settings->report)
        figures_report(stream, title, before, attempt->assembly.figures, verdict.kept);
    fclose(stream);
    write_all(STDERR_FILENO, text, size);
    free(text);
}

/* The output goes, or the next `make` would take the failed step as done. */
static int fail(const PtxasJob *job) {
    remove_regular_file(job->ptxas.output);
    return exit_status(EXIT_FAILURE);
}

static JobAttempt fall_back(const PtxasJob *job, const Assembly *refused) {
    const char *reason = format("ptxas refused the optimized '%s' (%s)", job->name,
                                reason_for_refusal(job, refused));
    return (JobAttempt){{job->input, reason, ""}, assemble(job, job->input, job->ptxas.output)};
}

/* ptxas refuses the original too. Mostly the fault is in the user's code, which the user's own
 * command then says; but it may be in how ptxas was run here. */
static int run_as_given(const PtxasJob *job, const Assembly *refused) {
    if (job->as_given.count == 0) {
        replay(job, refused);
        return refused->status;
    }
    int status = run_command(job->as_given, (ChildSetup){0});
    const char *reason = format("ptxas failed with ptxopt (%s), but not without it",
                                reason_for_refusal(job, refused));
    return status != 0 || tolerate(job->settings, reason) ? status : fail(job);
}

static int run_with_choices(PtxasJob *job) {
    WrapperSettings *settings = job->settings;
    if (wants_figures(settings))
        job->block_sizes = stated_block_sizes(job->input);
    JobAttempt attempt = attempt_choices(job);
    FigureList before = attempt.assembly.figures;
    GuardVerdict verdict = {0};
    if (settings->report && is_rewritten(job, &attempt))
        before = baseline_of_all(job);
    else if (is_guarded(settings) && is_rewritten(job, &attempt))
        before = baseline_of_suspects(job, &attempt);
    if (is_guarded(settings) && is_rewritten(job, &attempt))
        verdict = guard_attempt(job, &attempt, before);
    if (attempt.assembly.status != 0 && is_rewritten(job, &attempt)) {
        attempt = fall_back(job, &attempt.assembly);
        verdict = (GuardVerdict){0};
    }
    bool is_refused = attempt.assembly.status != 0;
    if (is_refused && job->only_checks && (attempt.rewrite.failure || wants_figures(settings)))
        attempt.rewrite.failure = format("ptxas cannot check '%s', even as it was (%s)", job->name,
                                         reason_for_refusal(job, &attempt.assembly));
    job->ptx = attempt.rewrite.path;
    if (attempt.rewrite.failure || is_refused)
        words_push(&job->choices, keep_original_flag);

    if (!job->only_checks && is_refused)
        return run_as_given(job, &attempt.assembly);
    if (!job->only_checks && !replay(job, &attempt.assembly))
        return fail(job);
    if (attempt.rewrite.failure && !tolerate(settings, attempt.rewrite.failure))
        return fail(job);
    if (settings->report && !is_refused)
        count_instructions(job, &attempt.assembly);
    if (!hand_over_folder())
        print_outcome(job, &attempt, before, verdict);
    else if (!hand_over(&attempt, before, verdict))
        return fail(job);
    if (settings->fail_on_local_copy && reject_local_copies(job, attempt.assembly.figures))
        return fail(job);
    return 0;
}

int job_run(PtxasJob *job) {
    job->choices = flags_for_ptxas(job->ptxas.options);
    return run_with_choices(job);
}

static const char *target_of(const char *ptx) {
    const char *directive = strstr(ptx, "\n.target");
    Words words = split_at(directive ? format("%.40s", directive) : NULL, " \t\r\n,");
    return words.count > 1 ? words.items[1] : NULL;
}

/* With no ptxas to ask, this does what a pipe through ptxopt would. */
static int rewrite_unchecked(PtxasJob *job) {
    RewrittenFile rewrite = rewrite_file(job->settings, job->input, job->name, job->choices);
    if (!rewrite.failure && wants_figures(job->settings))
        rewrite = (RewrittenFile){job->input, "cannot find ptxas to measure with", ""};
    job->ptx = rewrite.path;
    fputs(rewrite.messages, stderr);
    bool may_go_on = !rewrite.failure || tolerate(job->settings, rewrite.failure);
    return may_go_on ? 0 : exit_status(EXIT_FAILURE);
}

int job_check(PtxasJob *job, const char *ptxas, Words options) {
    job->choices = flags_for_ptxas(options);
    const char *text = read_text(job->input);
    const char *target = text ? target_of(text) : NULL;
    /* In a module that is built for debugging, nothing is optimized. */
    if (target && strstr(format("%.40s", strstr(text, "\n.target")), ", debug"))
        refuse_unchecked(job->settings, "a debug compile (-G)");
    if (!ptxas || !target)
        return rewrite_unchecked(job);
    job->only_checks = true;
    job->ptxas.architecture = target;
    job->ptxas.output = scratch_file("checked.cubin");
    words_push(&job->ptxas.options, ptxas);
    words_push(&job->ptxas.options, format("-arch=%s", target));
    words_extend(&job->ptxas.options, options);
    if (strstr(text, ".extern .func") || strstr(text, ".extern .global") ||
        strstr(text, ".extern .const") || !strstr(text, ".entry"))
        words_push(&job->ptxas.options, "--compile-only");
    return run_with_choices(job);
}
