/* ptxopt-check: runs two modules on the CPU and compares what they do. */
#include "check/trials/check.h"
#include "check/trials/entries.h"
#include "lib/options.h"
#include "programs/check/dump.h"
#include "programs/check/options.h"
#include "programs/check/report.h"
#include "programs/shared/command_line.h"
#include "programs/shared/demangle.h"
#include "programs/shared/flags.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DIFFER = 1, EXIT_INCONCLUSIVE = 3 };

typedef struct Command {
    Heap heap;
    Arena arena;
    Printer printer;
    CheckOptions options;
    VerdictReport report;
    ptxopt_options *library; /* holds the promises */
    CheckArguments arguments;
    const char **paths; /* BEFORE and AFTER */
    LoadedModule before, after;
} Command;

static int finish_output(Command *command, int status) {
    return flags_finish_listing(&command->printer) == EXIT_SUCCESS ? status : EXIT_BAD_USAGE;
}

static void take_arguments(Command *command) {
    const CheckArguments *given = &command->arguments;
    command->options = (CheckOptions){.promises = command->library->settings.promises,
                                      .seed = given->seed,
                                      .trials = given->trials,
                                      .steps = given->steps,
                                      .threads = given->threads,
                                      .blocks = given->blocks,
                                      .on_run = given->dump ? dump_run : NULL};
    command->report.counts = given->counts;
    command->report.json = given->json || given->dump;
}

static int parse_arguments(Command *command, char **arguments) {
    CommandLine line = {&check_usage, &command->arguments, command->library, &command->printer,
                        &command->arena};
    int status = command_line_parse(&line, arguments);
    if (status != COMMAND_PROCEEDS)
        return status == EXIT_SUCCESS ? status : EXIT_BAD_USAGE; /* 1 would mean a difference */
    if (line.files.count != 2)
        return flags_refuse(&command->printer, "expected two files, BEFORE and AFTER", NULL);
    command->paths = line.files.items;
    if (strcmp(command->paths[0], "-") == 0 && strcmp(command->paths[1], "-") == 0)
        return flags_refuse(&command->printer, "only one file can be standard input", NULL);
    take_arguments(command);
    return COMMAND_PROCEEDS;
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
    for (uint32_t glob = 0; glob < command->arguments.globs.count; glob++) {
        bool found = false;
        for (uint32_t i = 0; i < functions->count; i++) {
            const Function *function = functions->items[i];
            if (glob_matches_function(command->arguments.globs.items[glob], function,
                                      readable_name(&command->arena, function)))
                chosen[i] = found = true;
        }
        if (!found) {
            print_diagnostic(&command->printer, PTXOPT_ERROR, "no kernel in '%s' matches '%s'",
                             command->before.name, command->arguments.globs.items[glob]);
            return false;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < functions->count; i++)
        if (chosen[i] || command->arguments.globs.count == 0)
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
        CheckVerdict verdict = check_function(&arena, command->before.module, command->after.module,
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
    if (!command->library)
        heap_exhausted(&command->heap);
    int status = parse_arguments(command, arguments);
    if (status != COMMAND_PROCEEDS)
        return status;
    if (!source_load(&command->before, command->paths[0], arena, printer) ||
        !source_load(&command->after, command->paths[1], arena, printer))
        return EXIT_BAD_USAGE;
    if (command->arguments.launch_path &&
        !launches_load(&command->options.launches, command->arguments.launch_path,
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
    Command command = {.printer = printer_create(check_usage.program),
                       .library = ptxopt_options_create()};
    command.arena.heap = &command.heap;
    command.report = (VerdictReport){
        .arena = &command.arena, .before = &command.before, .after = &command.after};
    int status = run(&command, argv + (argc > 0));
    printer_finish(&command.printer);
    source_release(&command.before);
    source_release(&command.after);
    ptxopt_options_destroy(command.library);
    heap_destroy(&command.heap);
    return status;
}
