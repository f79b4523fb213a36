/* ptxopt-check: runs two modules on the CPU and compares what they do. */
#include "programs/check/dump.h"
#include "programs/check/report.h"
#include "programs/shared/demangle.h"
#include "programs/shared/flags.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { PROCEED = -1, EXIT_DIFFER = 1, EXIT_INCONCLUSIVE = 3 };

typedef struct Command {
    Heap heap;
    Arena arena;
    Printer printer;
    CheckOptions options;
    VerdictReport report;
    LIST(const char *) globs, paths;
    const char *launch_path;
    LoadedModule before, after;
} Command;

static void print_help(void) {
    printf("Usage: ptxopt-check [options] BEFORE.ptx AFTER.ptx\n"
           "Runs each kernel of two modules on the CPU, on the same made-up inputs, and compares\n"
           "what they do. Give it the promises that ptxopt was given.\n"
           "\n"
           "  --restrict[=...], --assume=...\n"
           "                   as for ptxopt; a trial that breaks a promise is discarded\n"
           "  --kernel=GLOB    check only these; may be repeated\n"
           "  --seed=N         choose other inputs (default 0)\n"
           "  --trials=N       the inputs to try on each kernel (default %d)\n"
           "  --steps=N        the most instructions for a thread in a trial (default %d)\n"
           "  --launch=FILE    take exact launches from FILE for the kernels that it names\n"
           "  --blocks=N       run at most N blocks of each such launch (default %d)\n"
           "  --counts         print executed instructions, and loads and stores by space\n"
           "  --json           print one JSON object for each kernel\n"
           "  --dump           like --json, and print the inputs and results of each trial too\n"
           "  --help, --version\n"
           "\n"
           "Exit status: 0 all agree, 1 some differ, 2 bad usage or input, 3 inconclusive.\n",
           DEFAULT_TRIALS, DEFAULT_STEPS, DEFAULT_BLOCKS);
}

/* Returns NULL, or why the flag was refused. */
static const char *apply_flag(Command *command, const char *flag) {
    CheckOptions *options = &command->options;
    const struct {
        const char *name;
        uint64_t *number, least, greatest;
    } numbers[] = {{"--seed", &options->seed, 0, UINT64_MAX},
                   {"--trials", &options->trials, 1, 1000000},
                   {"--steps", &options->steps, 1, 1000000000000},
                   {"--blocks", &options->blocks, 1, MAX_BLOCKS}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *value = flag_value(flag, numbers[i].name);
        if (!value)
            continue;
        if (parse_bounded(value, numbers[i].least, numbers[i].greatest, numbers[i].number))
            return NULL;
        return arena_format(&command->arena, "%s takes a number from %llu to %llu", numbers[i].name,
                            (unsigned long long)numbers[i].least,
                            (unsigned long long)numbers[i].greatest);
    }
    if (strcmp(flag, "--restrict") == 0 || flag_value(flag, "--restrict"))
        return promises_add_restrict(&options->promises, &command->arena,
                                     flag_value(flag, "--restrict"));
    if (flag_value(flag, "--assume"))
        return promises_add_assumptions(&options->promises, &command->arena,
                                        flag_value(flag, "--assume"));
    if (strcmp(flag, "--dump") == 0)
        options->on_run = dump_run;
    if (flag_value(flag, "--kernel"))
        PUSH(&command->arena, command->globs, flag_value(flag, "--kernel"));
    else if (flag_value(flag, "--launch") && command->launch_path)
        return "more than one launch file";
    else if (flag_value(flag, "--launch"))
        command->launch_path = flag_value(flag, "--launch");
    else if (strcmp(flag, "--counts") == 0)
        command->report.counts = true;
    else if (strcmp(flag, "--json") == 0 || strcmp(flag, "--dump") == 0)
        command->report.json = true;
    else
        return arena_format(&command->arena, "unknown option '%s'", flag);
    return NULL;
}

static int finish_output(Command *command, int status) {
    return flags_finish_listing(&command->printer) == EXIT_SUCCESS ? status : EXIT_BAD_USAGE;
}

static int parse_arguments(Command *command, char **arguments) {
    bool only_files = false;
    for (; *arguments; arguments++) {
        const char *argument = *arguments;
        if (only_files || argument[0] != '-' || argument[1] == '\0') {
            PUSH(&command->arena, command->paths, argument);
        } else if (strcmp(argument, "--") == 0) {
            only_files = true;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            print_help();
            return finish_output(command, EXIT_SUCCESS);
        } else if (strcmp(argument, "--version") == 0) {
            printf("ptxopt-check %s\n", ptxopt_version());
            return finish_output(command, EXIT_SUCCESS);
        } else {
            const char *refusal = apply_flag(command, argument);
            if (refusal)
                return flags_refuse(&command->printer, refusal, NULL);
        }
    }
    if (command->paths.count != 2)
        return flags_refuse(&command->printer, "expected two files, BEFORE and AFTER", NULL);
    if (strcmp(command->paths.items[0], "-") == 0 && strcmp(command->paths.items[1], "-") == 0)
        return flags_refuse(&command->printer, "only one file can be standard input", NULL);
    return PROCEED;
}

static const char *readable_name(Arena *arena, const Function *function) {
    char *name = demangle(function_name(function), NULL);
    const char *copy = name ? arena_string(arena, name, strlen(name)) : NULL;
    free(name);
    return copy;
}

/* A glob that matches nothing is an error, or a typing mistake would look like a pass. */
static bool select_functions(Command *command, FunctionList *functions) {
    bool *chosen = NEW_ARRAY(&command->arena, bool, functions->count + 1);
    for (uint32_t glob = 0; glob < command->globs.count; glob++) {
        bool found = false;
        for (uint32_t i = 0; i < functions->count; i++) {
            const Function *function = functions->items[i];
            if (glob_matches_function(command->globs.items[glob], function,
                                      readable_name(&command->arena, function)))
                chosen[i] = found = true;
        }
        if (!found) {
            print_diagnostic(&command->printer, PTXOPT_ERROR, "no kernel in '%s' matches '%s'",
                             command->before.name, command->globs.items[glob]);
            return false;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < functions->count; i++)
        if (chosen[i] || command->globs.count == 0)
            functions->items[count++] = functions->items[i];
    functions->count = count;
    return true;
}

static int check_functions(Command *command, const FunctionList *functions) {
    unsigned totals[CONCLUSION_INCONCLUSIVE + 1] = {0};
    for (uint32_t i = 0; i < functions->count && !ferror(stdout); i++) {
        Arena arena = {.heap = &command->heap};
        const Function *function = functions->items[i];
        const char *demangled = readable_name(&arena, function);
        Verdict verdict = check_function(&arena, command->before.module, command->after.module,
                                         function, demangled, &command->options);
        report_verdict(&command->report, function, demangled, &verdict);
        totals[verdict.conclusion]++;
        arena_release(&arena);
    }
    if (functions->count == 0)
        print_diagnostic(&command->printer, PTXOPT_WARNING, "inconclusive: '%s' has nothing to run",
                         command->before.name);
    if (functions->count > 1 && !command->report.json)
        printf("%u agree, %u differ, %u inconclusive\n", totals[CONCLUSION_AGREE],
               totals[CONCLUSION_DIFFER], totals[CONCLUSION_INCONCLUSIVE]);
    if (totals[CONCLUSION_DIFFER])
        return EXIT_DIFFER;
    return totals[CONCLUSION_INCONCLUSIVE] || !functions->count ? EXIT_INCONCLUSIVE : EXIT_SUCCESS;
}

static int run(Command *command, char **arguments) {
    Arena *arena = &command->arena;
    Printer *printer = &command->printer;
    if (setjmp(command->heap.on_exhaustion)) {
        print_diagnostic(&command->printer, PTXOPT_ERROR, "out of memory");
        return EXIT_BAD_USAGE;
    }
    int status = parse_arguments(command, arguments);
    if (status != PROCEED)
        return status;
    if (!source_load(&command->before, command->paths.items[0], arena, printer) ||
        !source_load(&command->after, command->paths.items[1], arena, printer))
        return EXIT_BAD_USAGE;
    if (command->launch_path && !launches_load(&command->options.launches, command->launch_path,
                                               command->before.module, arena, printer))
        return EXIT_BAD_USAGE;
    FunctionList functions = check_entries(arena, command->before.module, command->after.module,
                                           &command->options.launches);
    if (!select_functions(command, &functions))
        return EXIT_BAD_USAGE;
    command->report.seed = command->options.seed;
    return finish_output(command, check_functions(command, &functions));
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    Command command = {
        .printer = printer_create("ptxopt-check"),
        .options = {.trials = DEFAULT_TRIALS, .steps = DEFAULT_STEPS, .blocks = DEFAULT_BLOCKS},
    };
    command.arena.heap = &command.heap;
    command.report = (VerdictReport){
        .arena = &command.arena, .before = &command.before, .after = &command.after};
    int status = run(&command, argv + (argc > 0));
    printer_finish(&command.printer);
    source_release(&command.before);
    source_release(&command.after);
    heap_destroy(&command.heap);
    return status;
}
