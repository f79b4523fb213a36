#include "programs/shared/flags.h"

#include "programs/shared/demangle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char optimizer_flags_help[] =
    "Passes:\n"
    "  -O0                   parse and print, with no passes\n"
    "  --passes=A,B          run only these, in this order\n"
    "  --disable=A,B[:NAME]  run all but these; with NAME, in that function alone\n"
    "  --skip=GLOB           leave these functions alone\n"
    "  --divergent-index=param|global\n"
    "                        how to load a by-value table at a per-thread index\n"
    "  --max-registers=N     ptxas will be given -maxrregcount=N\n"
    "  --keep-stores         move and remove no global store, for ptxas's -dscm=wt\n"
    "\n"
    "Promises (a false one gives wrong code):\n"
    "  --restrict            every pointer in a kernel's parameters is `restrict`,\n"
    "                        struct members and integers used as addresses too\n"
    "  --restrict=GLOB[:N[+OFFSET],...]\n"
    "                        the same for these kernels, or these parameters (from 0)\n"
    "  --assume=A,B          any of:\n"
    "      global-pointers   a pointer loaded from memory is global\n"
    "      no-index-wrap     a 32-bit `x + c` widened into an address does not wrap\n"
    "      frame-objects     an address stays inside its object of the stack frame\n"
    "      one-definition    no different code replaces a .weak function at link time\n"
    "\n"
    "Reports, on standard error:\n"
    "  --stats               rewrites per pass\n"
    "  --remarks[=text|json] what was done, and what blocked a rewrite\n"
    "\n"
    "Debugging:\n"
    "  --reprint             print every statement from the IR\n"
    "  --print-ssa           list each function in SSA form\n"
    "  --verify-each         check the IR after each pass\n"
    "  --max-rewrites=N      stop after N rewrites, for bisecting\n";

ptxopt_options *flags_create_options(Printer *printer) {
    ptxopt_options *options = ptxopt_options_create();
    if (options) {
        ptxopt_options_set_listener(options, print_message, printer);
        ptxopt_options_set_demangler(options, demangle, NULL);
    }
    return options;
}

const char *flags_apply(ptxopt_options *options, Printer *printer, const char *flag) {
    static const char remarks[] = "--remarks=";
    if (strncmp(flag, remarks, strlen(remarks)) == 0) {
        const char *format = flag + strlen(remarks);
        if (strcmp(format, "json") != 0 && strcmp(format, "text") != 0)
            return "--remarks takes 'text' or 'json'";
        printer->json = strcmp(format, "json") == 0;
        flag = "--remarks";
    }
    ptxopt_status status = ptxopt_options_set(options, flag);
    if (status == PTXOPT_OK)
        return NULL;
    return status == PTXOPT_BAD_OPTION ? ptxopt_options_error(options) : ptxopt_status_text(status);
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
