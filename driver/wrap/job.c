#include "driver/wrap/job.h"

#include "driver/cli/files.h"
#include "driver/wrap/figures.h"
#include "driver/wrap/inspect.h"
#include "driver/wrap/process.h"
#include "driver/wrap/rewrite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char keep_original_flag[] = "--max-rewrites=0";
const char coherent_loads_flag[] = "--disable=promote-nc,reuse-loads";

/* One run of ptxas. What it printed waits until it is known which run counts. */
typedef struct Assembly {
    int status;
    const char *ptx;
    const char *standard_output; /* a file, since `-o /dev/stdout` puts the cubin there */
    const char *log;
    FigureList figures;
} Assembly;

typedef struct Attempt {
    Rewrite rewrite;
    Assembly assembly;
    Words kept;  /* the functions that --guard holds back */
    Words notes; /* why */
} Attempt;

static bool wants_figures(const Settings *settings) {
    return settings->guard || settings->report || settings->fail_on_local_copy;
}

static Assembly assemble(const Job *job, const char *ptx, const char *output) {
    Words command = {0};
    words_extend(&command, job->ptxas.options);
    if (wants_figures(job->settings) && !job->ptxas.is_verbose)
        words_push(&command, "-v");
    words_extend(&command, (Words){(const char *[]){ptx, "-o", output}, 3});
    Streams streams = {.output = scratch_file(ptx == job->input ? "original.out" : "optimized.out"),
                       .errors = scratch_file("ptxas.log")};
    Assembly assembly = {.ptx = ptx, .standard_output = streams.output};
    assembly.status = run(command, streams);
    assembly.log = read_text(streams.errors);
    assembly.figures = figures_parse(assembly.log);
    return assembly;
}

/* As the user's own command would have printed it: no added -v, and no scratch file's name. */
static Words log_lines(const Job *job, const Assembly *assembly, bool verbose) {
    const char *shown_name = job->ptxas.inputs.count ? job->ptxas.inputs.items[0] : job->name;
    Words all = split_at(assembly->log, "\n");
    Words lines = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *line = all.items[i];
        const char *name = strstr(line, assembly->ptx);
        if (name)
            line = format("%.*s%s%s", (int)(name - line), line, shown_name,
                          name + strlen(assembly->ptx));
        if (verbose || !is_verbose_line(line))
            words_push(&lines, line);
    }
    return lines;
}

static bool replay(const Job *job, const Assembly *assembly) {
    Words lines = log_lines(job, assembly, job->ptxas.is_verbose);
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stderr, "%s\n", lines.items[i]);
    return copy_file(assembly->standard_output, "-") == 0;
}

static const char *describe_refusal(const Job *job, const Assembly *assembly) {
    Words lines = log_lines(job, assembly, false);
    const char *reason = describe_status(assembly->status);
    for (size_t i = lines.count; i > 0; i--)
        if (!strstr(lines.items[i - 1], "warning"))
            reason = lines.items[i - 1];
    return format("ptxas refused the optimized '%s' (%s)", job->name, reason);
}

static void try_choices(Job *job, Attempt *attempt) {
    attempt->rewrite = rewrite_file(job->settings, job->input, job->name, job->choices);
    attempt->assembly = assemble(job, attempt->rewrite.path, job->ptxas.output);
}

static bool is_rewritten(const Job *job, const Attempt *attempt) {
    return attempt->rewrite.path != job->input;
}

static void keep_functions(Job *job, Attempt *attempt, Words names) {
    for (size_t i = 0; i < names.count; i++) {
        if (!words_have(attempt->kept, names.items[i])) {
            words_push(&attempt->kept, names.items[i]);
            words_push(&job->choices, format("--skip=%s", names.items[i]));
        }
    }
}

static Words find_regressions(Attempt *attempt, FigureList before) {
    Words names = {0};
    for (size_t i = 0; i < before.count; i++) {
        const char *name = before.items[i].name;
        const Figures *after = figures_find(attempt->assembly.figures, name);
        const char *reason = after ? figures_regression(&before.items[i], after) : NULL;
        if (!reason)
            continue;
        words_push(&names, name);
        if (!words_have(attempt->kept, name))
            words_push(&attempt->notes,
                       format("kept the original of '%s': %s", readable_name(name), reason));
    }
    return names;
}

/* Holds back ever more: the functions that got worse, then their callees, then the module. */
static void guard(Job *job, Attempt *attempt, FigureList before) {
    while (attempt->assembly.status == 0 && is_rewritten(job, attempt)) {
        Words worse = find_regressions(attempt, before);
        if (worse.count == 0 || words_have(job->choices, keep_original_flag))
            return;
        size_t kept = attempt->kept.count;
        keep_functions(job, attempt, worse);
        if (attempt->kept.count == kept)
            keep_functions(job, attempt, callees_of(job->input, worse));
        if (attempt->kept.count == kept) {
            words_push(&job->choices, keep_original_flag);
            words_push(&attempt->notes, "that was not enough, so the whole module was kept");
        }
        try_choices(job, attempt);
    }
}

static bool reject_local_copies(const Job *job, FigureList figures) {
    Words copiers = parameter_copiers(job->ptx);
    bool found = false;
    for (size_t i = 0; i < figures.count; i++) {
        const Figures *function = &figures.items[i];
        if (function->stack == 0 || !words_have(copiers, function->name))
            continue;
        print_diagnostic(&job->settings->printer, PTXOPT_ERROR,
                         "%s: '%s' copies a by-value parameter to its stack frame of %u bytes; "
                         "--remarks says why [--fail-on=local-copy]",
                         job->name, readable_name(function->name), function->stack);
        found = true;
    }
    return found;
}

static void print_outcome(const Job *job, const Attempt *attempt, FigureList before) {
    const char *architecture = job->ptxas.architecture;
    const char *title = architecture ? format("%s (%s)", job->name, architecture) : job->name;
    char *text = NULL;
    size_t size = 0;
    /* Gathered into one write, so that the reports of parallel jobs do not interleave. */
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    fputs(attempt->rewrite.messages, stream);
    for (size_t i = 0; i < attempt->notes.count; i++)
        fprintf(stream, "%s: note: %s [--guard]\n", title, attempt->notes.items[i]);
    if (job->settings->report)
        figures_report(stream, title, before, attempt->assembly.figures, attempt->kept);
    fclose(stream);
    write_all(STDERR_FILENO, text, size);
    free(text);
}

/* The output goes, or the next `make` would take the failed step as done. */
static int fail(const Job *job) {
    remove_regular_file(job->ptxas.output);
    return exit_status(EXIT_FAILURE);
}

static void fall_back(Job *job, Attempt *attempt) {
    *attempt = (Attempt){
        .rewrite = {job->input, describe_refusal(job, &attempt->assembly), ""},
    };
    attempt->assembly = assemble(job, job->input, job->ptxas.output);
}

int job_run(Job *job) {
    Settings *settings = job->settings;
    if (asks_for_coherent_loads(job->ptxas.options))
        words_push(&job->choices, coherent_loads_flag);

    Attempt attempt = {0};
    try_choices(job, &attempt);
    FigureList before = attempt.assembly.figures;
    if ((settings->guard || settings->report) && is_rewritten(job, &attempt))
        before = assemble(job, job->input, scratch_file("original.cubin")).figures;
    if (settings->guard)
        guard(job, &attempt, before);
    if (attempt.assembly.status != 0 && is_rewritten(job, &attempt))
        fall_back(job, &attempt);
    job->ptx = attempt.rewrite.path;
    if (attempt.rewrite.failure)
        words_push(&job->choices, keep_original_flag);

    if (!job->only_checks) {
        if (!replay(job, &attempt.assembly))
            return fail(job);
        /* ptxas refuses the original too, so the fault is in the user's code. */
        if (attempt.assembly.status != 0)
            return attempt.assembly.status;
    }
    if (attempt.rewrite.failure && !tolerate(settings, attempt.rewrite.failure))
        return fail(job);
    print_outcome(job, &attempt, before);
    if (settings->fail_on_local_copy && reject_local_copies(job, attempt.assembly.figures))
        return fail(job);
    return 0;
}

static const char *target_of(const char *ptx) {
    const char *directive = strstr(ptx, "\n.target");
    Words words = split_at(directive ? format("%.40s", directive) : NULL, " \t\r\n,");
    return words.count > 1 ? words.items[1] : NULL;
}

/* With no ptxas to ask, this does what a pipe through ptxopt would. */
static int rewrite_unchecked(Job *job) {
    Rewrite rewrite = rewrite_file(job->settings, job->input, job->name, job->choices);
    if (!rewrite.failure && wants_figures(job->settings))
        rewrite = (Rewrite){job->input, "cannot find ptxas to measure with", ""};
    job->ptx = rewrite.path;
    fputs(rewrite.messages, stderr);
    bool may_go_on = !rewrite.failure || tolerate(job->settings, rewrite.failure);
    return may_go_on ? 0 : exit_status(EXIT_FAILURE);
}

int job_check(Job *job, const char *ptxas) {
    const char *text = read_text(job->input);
    const char *target = text ? target_of(text) : NULL;
    if (!ptxas || !target)
        return rewrite_unchecked(job);
    job->only_checks = true;
    job->ptxas.architecture = target;
    job->ptxas.output = scratch_file("checked.cubin");
    words_push(&job->ptxas.options, ptxas);
    words_push(&job->ptxas.options, format("-arch=%s", target));
    if (strstr(text, ".extern .func") || strstr(text, ".extern .global") ||
        strstr(text, ".extern .const") || !strstr(text, ".entry"))
        words_push(&job->ptxas.options, "--compile-only");
    return job_run(job);
}
