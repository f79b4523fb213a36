#include "programs/wrap/baseline.h"

#include "programs/wrap/inspect.h"
#include "programs/wrap/lengths.h"

FigureList baseline_of_all(const PtxasJob *job) {
    return assemble_kernels(job, job->input, (Words){0}).figures;
}

static Words callees_with_frames(FigureList figures) {
    Words names = {0};
    for (size_t i = 0; i < figures.count; i++)
        if (!figures.items[i].sm && figures_may_regress(&figures.items[i]))
            words_push(&names, figures.items[i].name);
    return names;
}

/* ptxas compiles each kernel apart, with its callees, so one that reaches no rewrite is as it was.
 * A callee's figures are its worst under any caller, so one with a frame brings them all in. */
static Words suspect_kernels(const JobAttempt *attempt, const char *rewrites) {
    const char *path = attempt->rewrite.path;
    FigureList optimized = attempt->assembly.figures;
    Words tied = with_callers(path, callees_with_frames(optimized));
    Words changed = with_callers(path, rewritten_functions(rewrites, NULL));
    Words excused = longer_by_design(path, rewrites);
    Words suspects = {0};
    for (size_t i = 0; i < optimized.count; i++) {
        const PtxasFigures *kernel = &optimized.items[i];
        bool may_be_worse = words_have(changed, kernel->name) &&
                            (figures_may_regress(kernel) || !words_have(excused, kernel->name));
        if (kernel->sm && (may_be_worse || words_have(tied, kernel->name)))
            words_push(&suspects, kernel->name);
    }
    return suspects;
}

FigureList baseline_of_suspects(const PtxasJob *job, const JobAttempt *attempt) {
    if (!can_choose_kernels(job) && callees_with_frames(attempt->assembly.figures).count)
        return baseline_of_all(job);
    const char *rewrites = list_rewrites(job->settings, job->input, job->choices);
    if (count_rewrites(rewrites, NULL, NULL) == 0)
        return baseline_of_all(job);
    Words suspects = suspect_kernels(attempt, rewrites);
    if (suspects.count == 0)
        return (FigureList){0};
    Assembly assembly = assemble_kernels(job, job->input, suspects);
    return assembly.status == 0 ? assembly.figures : baseline_of_all(job);
}
