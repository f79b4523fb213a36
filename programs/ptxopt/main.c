/* ptxopt: optimizes one PTX file. */
#include "programs/ptxopt/options.h"
#include "programs/shared/command_line.h"
#include "programs/shared/flags.h"
#include "programs/shared/input.h"
#include "programs/shared/output.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct Command {
    Heap heap;
    Arena arena;
    Printer printer;
    ptxopt_options *options;
} Command;

static int optimize_file(Command *command, const char *from, const char *to) {
    Printer *printer = &command->printer;
    printer->file = strcmp(from, "-") == 0 ? "<stdin>" : from;
    InputFile input;
    int error = input_read(from, &input);
    if (error) {
        print_diagnostic(printer, PTXOPT_ERROR, "cannot read '%s': %s", printer->file,
                         input_error_text(error));
        return EXIT_FAILURE;
    }

    char *output = NULL;
    size_t size = 0;
    ptxopt_status status =
        ptxopt_optimize(command->options, input.bytes, input_size_with_nul(&input), &output, &size);
    input_release(&input);
    printer_flush(printer);
    if (status != PTXOPT_OK) {
        if (!printer->has_errors)
            print_diagnostic(printer, PTXOPT_ERROR, "%s", ptxopt_status_text(status));
        return EXIT_FAILURE;
    }

    error = output_write(to, output, size);
    ptxopt_free(output);
    if (error)
        print_diagnostic(printer, PTXOPT_ERROR, "cannot write '%s': %s",
                         strcmp(to, "-") == 0 ? "<stdout>" : to, strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(Command *command, char *const *arguments) {
    if (setjmp(command->heap.on_exhaustion)) {
        print_diagnostic(&command->printer, PTXOPT_ERROR, "out of memory");
        return EXIT_FAILURE;
    }
    if (!command->options)
        heap_exhausted(&command->heap);
    PtxoptArguments own = {0};
    CommandLine line = {&ptxopt_usage, &own, command->options, &command->printer, &command->arena};
    int status = command_line_parse(&line, arguments);
    if (status != COMMAND_PROCEEDS)
        return status;
    if (line.files.count > 1)
        return flags_refuse(&command->printer, "more than one input file", line.files.items[1]);
    return optimize_file(command, line.files.count ? line.files.items[0] : "-",
                         own.output ? own.output : "-");
}

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit is a failed write like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Command command = {.printer = printer_create(ptxopt_usage.program)};
    command.arena.heap = &command.heap;
    command.options = flags_create_options(&command.printer);
    int status = run(&command, argv + (argc > 0));
    printer_finish(&command.printer);
    ptxopt_options_destroy(command.options);
    heap_destroy(&command.heap);
    return status;
}
