/* ptxopt: optimizes one PTX file. */
#include "programs/shared/flags.h"
#include "programs/shared/input.h"
#include "programs/shared/output.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct Command {
    Printer printer;
    ptxopt_options *options;
    const char *input;
    const char *output;
} Command;

/* In place of an exit status: the command line asks for a file to be optimized. */
enum { PROCEED = -1 };

static void print_help(void) {
    printf("Usage: ptxopt [options] [FILE|-] [-o OUT]\n"
           "Optimizes PTX. Reads standard input and writes standard output by default:\n"
           "\n"
           "  nvcc -ptx -arch=sm_90 k.cu -o - | ptxopt | ptxas -arch=sm_90 - -o k.cubin\n"
           "\n"
           "  -o OUT                replace OUT, only on success; it may be the input\n"
           "  --list-passes         name and describe each pass\n"
           "  --help, --version\n"
           "\n"
           "%s\n"
           "Exit status: 0 done, 1 bad input or a failed read or write, 2 bad usage.\n",
           optimizer_flags_help);
}

static void print_passes(void) {
    for (size_t i = 0; ptxopt_pass(i); i++) {
        const ptxopt_pass_info *pass = ptxopt_pass(i);
        printf("%-18s %s%s\n", pass->name, pass->summary,
               pass->by_default ? "" : " (only with --passes)");
    }
}

static bool print_listing(const char *flag) {
    if (strcmp(flag, "--help") == 0 || strcmp(flag, "-h") == 0)
        print_help();
    else if (strcmp(flag, "--version") == 0)
        printf("ptxopt %s\n", ptxopt_version());
    else if (strcmp(flag, "--list-passes") == 0)
        print_passes();
    else
        return false;
    return true;
}

static int parse_arguments(Command *command, char **arguments) {
    Printer *printer = &command->printer;
    bool only_files = false;
    for (; *arguments; arguments++) {
        const char *argument = *arguments;
        if (only_files || argument[0] != '-' || argument[1] == '\0') {
            if (command->input)
                return flags_refuse(printer, "more than one input file", argument);
            command->input = argument;
        } else if (strcmp(argument, "--") == 0) {
            only_files = true;
        } else if (argument[1] == 'o') {
            const char *path = argument[2] ? argument + 2 : *++arguments;
            if (!path || !*path)
                return flags_refuse(printer, "-o needs a file name", NULL);
            if (command->output)
                return flags_refuse(printer, "more than one output file", path);
            command->output = path;
        } else if (print_listing(argument)) {
            return flags_finish_listing(printer);
        } else {
            const char *refusal = flags_apply(command->options, printer, argument);
            if (refusal)
                return flags_refuse(printer, refusal, NULL);
        }
    }
    return PROCEED;
}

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

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit is a failed write like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Command command = {.printer = printer_create("ptxopt")};
    command.options = flags_create_options(&command.printer);
    if (!command.options) {
        print_diagnostic(&command.printer, PTXOPT_ERROR, "out of memory");
        return EXIT_FAILURE;
    }
    int status = parse_arguments(&command, argv + (argc > 0));
    if (status == PROCEED)
        status = optimize_file(&command, command.input ? command.input : "-",
                               command.output ? command.output : "-");
    printer_finish(&command.printer);
    ptxopt_options_destroy(command.options);
    return status;
}
