#include "programs/check/options.h"

#include "check/trials/options.h"

static const char *add_glob(const OptionUse *use) {
    CheckArguments *arguments = use->target;
    PUSH(use->arena, arguments->globs, use->value);
    return NULL;
}

static const char *set_launch(const OptionUse *use) {
    CheckArguments *arguments = use->target;
    if (arguments->launch_path)
        return "more than one launch file";
    arguments->launch_path = use->value;
    return NULL;
}

static const OptionRow options[] = {
    {OPTIONS_OWN, "--kernel=GLOB", "check only these; may be repeated", add_glob},
    {OPTIONS_OWN, "--seed=N", "choose other inputs",
     OPTION_COUNTS(CheckArguments, seed, 0, 0, UINT64_MAX)},
    {OPTIONS_OWN, "--trials=N", "the inputs to try on each kernel",
     OPTION_COUNTS(CheckArguments, trials, DEFAULT_TRIALS, 1, 1000000)},
    {OPTIONS_OWN, "--steps=N", "the most instructions for a thread in a trial",
     OPTION_COUNTS(CheckArguments, steps, DEFAULT_STEPS, 1, 1000000000000)},
    {OPTIONS_OWN, "--threads=N", "the largest made-up block, where all its threads have to run",
     OPTION_COUNTS(CheckArguments, threads, MAX_BLOCK_THREADS, 1, MAX_BLOCK_THREADS)},
    {OPTIONS_OWN, "--launch=FILE", "take exact launches from FILE for the kernels that it names",
     set_launch},
    {OPTIONS_OWN, "--blocks=N", "run at most N blocks of each such launch",
     OPTION_COUNTS(CheckArguments, blocks, DEFAULT_BLOCKS, 1, MAX_RUN_BLOCKS)},
    {OPTIONS_OWN, "--counts", "print executed instructions, and loads and stores by space",
     OPTION_STORES(CheckArguments, counts, true)},
    {OPTIONS_OWN, "--json", "print one JSON object for each kernel",
     OPTION_STORES(CheckArguments, json, true)},
    {OPTIONS_OWN, "--dump", "like --json, and print the inputs and results of each trial too",
     OPTION_STORES(CheckArguments, dump, true)},
    {0},
};

const ProgramUsage check_usage = {
    .program = "ptxopt-check",
    .opening = "Usage: ptxopt-check [options] BEFORE.ptx AFTER.ptx\n"
               "Runs each kernel of two modules on the CPU, on the same made-up inputs, and\n"
               "compares what they do. Give it the promises that ptxopt was given: a trial that\n"
               "breaks one is discarded.\n",
    .closing = "Exit status: 0 all agree, 1 some differ, 2 bad usage or input, 3 inconclusive.\n",
    .own = options,
    .groups = TAKES_PROMISES,
};
