#include "programs/bench/options.h"

#include <string.h>

enum { MAX_SECONDS = 1000000 };

static const char *set_path(const OptionUse *use) {
    memcpy((char *)use->target + use->row->offset, &use->value, sizeof use->value);
    return NULL;
}

static const char *set_caches(const OptionUse *use) {
    BenchArguments *arguments = use->target;
    bool is_both = strcmp(use->value, "both") == 0;
    bool is_warm = is_both || strcmp(use->value, "warm") == 0;
    bool is_cold = is_both || strcmp(use->value, "cold") == 0;
    if (!is_warm && !is_cold)
        return arena_format(use->arena, "--caches is warm, cold or both, not '%s'", use->value);
    arguments->times[CACHES_WARM] = is_warm;
    arguments->times[CACHES_COLD] = is_cold;
    return NULL;
}

static const OptionRow options[] = {
    {OPTIONS_OWN, "--driver=LIBRARY", "load this in place of libcuda.so.1", set_path,
     OPTION_MEMBER(BenchArguments, driver)},
    {OPTIONS_OWN, "--repeats=N", "time each launch N times",
     OPTION_COUNTS(BenchArguments, repeats, 21, 1, MAX_REPEATS)},
    {OPTIONS_OWN, "--caches=warm|cold|both",
     "the caches that a timed launch finds; warm by default", set_caches},
    {OPTIONS_OWN, "--plan=FILE", "take the three files from each line of FILE, and sum up",
     set_path, OPTION_MEMBER(BenchArguments, plan)},
    {OPTIONS_OWN, "--output=FILE", "also write the table to this new file", set_path,
     OPTION_MEMBER(BenchArguments, output)},
    {OPTIONS_OWN, "--budget=SECONDS", "end within this time; 0 for no limit",
     OPTION_COUNTS(BenchArguments, budget, 0, 0, MAX_SECONDS)},
    {OPTIONS_OWN, "--timeout=SECONDS", "give up a load or a launch after this time; 0 for never",
     OPTION_COUNTS(BenchArguments, timeout, 0, 0, MAX_SECONDS)},
    {0},
};

const ProgramUsage bench_usage = {
    .program = "ptxopt-bench",
    .opening = "Usage: ptxopt-bench [options] [LAUNCHES BEFORE.ptx AFTER.ptx]\n"
               "Runs each launch from both modules on a GPU, compares the buffers and variables,\n"
               "and prints a table's row with the median times, their noise and a verdict.\n"
               "Without files it prints the table's head.\n",
    .closing = "Exit status: 0 the same output, 1 not, 2 bad input or a driver error, 3 no GPU.\n"
               "With --plan, a launch that fails or is not reached gives 1.\n",
    .own = options,
};
