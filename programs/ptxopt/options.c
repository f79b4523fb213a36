#include "programs/ptxopt/options.h"

#include "include/ptxopt.h"

#include <stdio.h>

static const char *set_output(const OptionUse *use) {
    PtxoptArguments *arguments = use->target;
    if (!*use->value)
        return "-o needs a file name";
    if (arguments->output)
        return arena_format(use->arena, "more than one output file: '%s'", use->value);
    arguments->output = use->value;
    return NULL;
}

static const char *print_passes(const OptionUse *use) {
    (void)use;
    for (size_t i = 0; ptxopt_pass(i); i++) {
        const ptxopt_pass_info *pass = ptxopt_pass(i);
        printf("%-18s %s%s\n", pass->name, pass->summary,
               pass->by_default ? ""
               : pass->with_o3  ? " (with -O3)"
                                : " (only with --passes)");
    }
    return NULL;
}

static const OptionRow options[] = {
    {OPTIONS_OWN, "-o OUT", "replace OUT, only on success; it may be the input", set_output},
    {OPTIONS_OWN, "--list-passes", "name and describe each pass", print_passes, .is_final = true},
    {0},
};

const ProgramUsage ptxopt_usage = {
    .program = "ptxopt",
    .opening = "Usage: ptxopt [options] [FILE|-] [-o OUT]\n"
               "Optimizes PTX. Reads standard input and writes standard output by default:\n"
               "\n"
               "  nvcc -ptx -arch=sm_90 k.cu -o - | ptxopt | ptxas -arch=sm_90 - -o k.cubin\n",
    .closing = "Exit status: 0 done, 1 bad input or a failed read or write, 2 bad usage.\n",
    .own = options,
    .groups = TAKES_ALL,
};
