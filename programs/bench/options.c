#include "programs/bench/options.h"

static const char *set_driver(const OptionUse *use) {
    BenchArguments *arguments = use->target;
    arguments->driver = use->value;
    return NULL;
}

static const OptionRow options[] = {
    {OPTIONS_OWN, "--driver=LIBRARY", "load this in place of libcuda.so.1", set_driver},
    {OPTIONS_OWN, "--repeats=N", "time each launch N times",
     OPTION_COUNTS(BenchArguments, repeats, 21, 1, MAX_REPEATS)},
    {0},
};

const ProgramUsage bench_usage = {
    .program = "ptxopt-bench",
    .opening = "Usage: ptxopt-bench [options] [LAUNCHES BEFORE.ptx AFTER.ptx]\n"
               "Runs each launch from both modules on a GPU, compares the buffers, and prints a\n"
               "table's row with the median times. Without files it prints the table's head.\n",
    .closing = "Exit status: 0 the same output, 1 not, 2 bad input or a driver error, 3 no GPU.\n",
    .own = options,
};
