#include "programs/shared/flags.h"

#include "lib/options.h"
#include "programs/shared/demangle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reporting {
    ptxopt_options *options;
    Printer *printer;
} Reporting;

static const char *give_to_library(ptxopt_options *options, const char *flag) {
    return ptxopt_options_set(options, flag) == PTXOPT_OK ? NULL : ptxopt_options_error(options);
}

static const char *set_remarks(const OptionUse *use) {
    const Reporting *reporting = use->target;
    if (strcmp(use->value, "json") != 0 && strcmp(use->value, "text") != 0)
        return "--remarks takes 'text' or 'json'";
    reporting->printer->json = strcmp(use->value, "json") == 0;
    return give_to_library(reporting->options, "--remarks");
}

const OptionRow printer_options[] = {
    {OPTIONS_REPORTS, "--remarks=text|json", "the same, with all messages in this form",
     set_remarks},
    {0},
};

ptxopt_options *flags_create_options(Printer *printer) {
    ptxopt_options *options = ptxopt_options_create();
    if (options) {
        ptxopt_options_set_listener(options, print_message, printer);
        ptxopt_options_set_demangler(options, demangle, NULL);
    }
    return options;
}

const OptionRow *flags_find(const char *flag) {
    const OptionRow *row = option_find(library_options, flag);
    return row ? row : option_find(printer_options, flag);
}

const char *flags_apply(ptxopt_options *options, Printer *printer, Arena *arena, const char *flag) {
    if (option_find(library_options, flag))
        return give_to_library(options, flag);
    return option_apply(option_find(printer_options, flag), flag, &(Reporting){options, printer},
                        arena);
}

int flags_refuse(Printer *printer, const char *reason, const char *argument) {
    printer->json = false;
    if (argument)
        print_diagnostic(printer, PTXOPT_ERROR, "%s: '%s'", reason, argument);
    else
        print_diagnostic(printer, PTXOPT_ERROR, "%s", reason);
    fprintf(printer->stream, "Try '%s --help'.\n", printer->program);
    return EXIT_BAD_USAGE;
}

int flags_finish_listing(Printer *printer) {
    printer->json = false;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    print_diagnostic(printer, PTXOPT_ERROR, "cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}
