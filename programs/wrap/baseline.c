#include "programs/wrap/baseline.h"

#include "programs/wrap/cubin.h"
#include "programs/wrap/demands.h"
#include "programs/wrap/process.h"

#include <string.h>

/* Linux takes 128 KiB in one argument. */
enum { LONGEST_ENTRY_LIST = 100000 };

FigureList baseline_of_all(const PtxasJob *job) {
    const char *cubin = scratch_file("original.cubin");
    FigureList figures = assemble(job, job->input, cubin).figures;
    cubin_count_instructions(cubin, figures);
    return figures;
}

static bool may_choose_entries(Words options) {
    return !makes_relocatable_code(options) && !words_have_either(options, "--entry", "-e") &&
           !words_prefixed(options, "--entry=") && !words_prefixed(options, "-e=");
}

/* ptxas compiles each kernel apart, so one that was not rewritten is as it was. Returns false if a
 * callee was rewritten or has a frame, which ties the kernels together. */
static bool find_suspect_kernels(const PtxasJob *job, FigureList optimized, Words *suspects) {
    const char *rewrites = list_rewrites(job->settings, job->input, job->choices);
    size_t in_kernels = 0;
    for (size_t i = 0; i < optimized.count; i++) {
        const PtxasFigures *function = &optimized.items[i];
        if (!function->sm && figures_may_regress(function))
            return false;
        size_t count = function->sm ? count_rewrites(rewrites, NULL, function->name) : 0;
        if (count > 0 && figures_may_regress(function))
            words_push(suspects, function->name);
        in_kernels += count;
    }
    return in_kernels > 0 && in_kernels == count_rewrites(rewrites, NULL, NULL);
}

FigureList baseline_of_suspects(const PtxasJob *job, FigureList optimized) {
    bool any = false;
    for (size_t i = 0; i < optimized.count; i++)
        any |= figures_may_regress(&optimized.items[i]);
    if (!any)
        return (FigureList){0};
    Words suspects = {0};
    if (!may_choose_entries(job->ptxas.options) || !find_suspect_kernels(job, optimized, &suspects))
        return baseline_of_all(job);
    if (suspects.count == 0)
        return (FigureList){0};
    const char *entries = format("--entry=%s", words_join(suspects, ","));
    if (strlen(entries) > LONGEST_ENTRY_LIST)
        return baseline_of_all(job);
    PtxasJob narrowed = *job;
    narrowed.ptxas.options = words_copy(job->ptxas.options);
    words_push(&narrowed.ptxas.options, entries);
    Assembly assembly = assemble(&narrowed, job->input, scratch_file("original.cubin"));
    return assembly.status == 0 ? assembly.figures : baseline_of_all(job);
}
