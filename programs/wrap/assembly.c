#include "programs/wrap/assembly.h"

#include "programs/shared/output.h"
#include "programs/wrap/cubin.h"
#include "programs/wrap/demands.h"
#include "programs/wrap/process.h"

#include <string.h>
#include <sys/stat.h>

/* Linux takes 128 KiB in one argument. */
enum { LONGEST_ENTRY_LIST = 100000 };

Assembly assemble(const PtxasJob *job, const char *ptx, const char *output) {
    Words command = words_copy(job->ptxas.options);
    if (wants_figures(job->settings) && !job->ptxas.is_verbose)
        words_push(&command, "-v");
    words_extend(&command, (Words){(const char *[]){ptx, "-o", output}, 3});
    bool is_aside = output != job->ptxas.output;
    ChildSetup setup = {.output = scratch_file(is_aside ? "aside.out" : "ptxas.out"),
                        .errors = scratch_file("ptxas.log")};
    Assembly assembly = {.ptx = ptx, .standard_output = setup.output};
    assembly.status = run_command(command, setup);
    assembly.log = read_text(setup.errors);
    assembly.figures = figures_parse(assembly.log);
    for (size_t i = 0; i < assembly.figures.count; i++) {
        const PtxasFigures *stated = figures_find(job->block_sizes, assembly.figures.items[i].name);
        assembly.figures.items[i].threads = stated ? stated->threads : 0;
    }
    return assembly;
}

bool can_choose_kernels(const PtxasJob *job) {
    Words options = job->ptxas.options;
    return !makes_relocatable_code(options) && !words_have_either(options, "--entry", "-e") &&
           !words_prefixed(options, "--entry=") && !words_prefixed(options, "-e=");
}

Assembly assemble_kernels(const PtxasJob *job, const char *ptx, Words kernels) {
    PtxasJob narrowed = *job;
    const char *entries = format("--entry=%s", words_join(kernels, ","));
    if (kernels.count && can_choose_kernels(job) && strlen(entries) <= LONGEST_ENTRY_LIST) {
        narrowed.ptxas.options = words_copy(job->ptxas.options);
        words_push(&narrowed.ptxas.options, entries);
    }
    const char *cubin = scratch_file("aside.cubin");
    Assembly assembly = assemble(&narrowed, ptx, cubin);
    if (assembly.status == 0)
        cubin_count_instructions(cubin, assembly.figures);
    return assembly;
}

/* What went to a pipe or a device cannot be read back, so it is assembled once more. */
void count_output(const PtxasJob *job, const Assembly *assembly) {
    const char *cubin = job->ptxas.output;
    struct stat file;
    if (lstat(cubin, &file) != 0 || !S_ISREG(file.st_mode)) {
        cubin = scratch_file("aside.cubin");
        assemble(job, assembly->ptx, cubin);
    }
    cubin_count_instructions(cubin, assembly->figures);
}

JobAttempt attempt_choices(const PtxasJob *job) {
    RewrittenFile rewrite = rewrite_file(job->settings, job->input, job->name, job->choices);
    return (JobAttempt){rewrite, assemble(job, rewrite.path, job->ptxas.output)};
}

bool is_rewritten(const PtxasJob *job, const JobAttempt *attempt) {
    return attempt->rewrite.path != job->input;
}

/* As the user's own command would have printed it: no added -v, and no scratch file's name. */
static Words log_lines(const PtxasJob *job, const Assembly *assembly, bool verbose) {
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

bool replay(const PtxasJob *job, const Assembly *assembly) {
    Words lines = log_lines(job, assembly, job->ptxas.is_verbose);
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stderr, "%s\n", lines.items[i]);
    return copy_file(assembly->standard_output, "-") == 0;
}

const char *reason_for_refusal(const PtxasJob *job, const Assembly *assembly) {
    Words lines = log_lines(job, assembly, false);
    for (size_t i = 0; i < lines.count; i++)
        if (!strstr(lines.items[i], "warning"))
            return lines.items[i];
    return describe_status(assembly->status);
}
