/* Uses all that the header of release 0.1.0, beside this file, declares. */
#include "ptxopt.h"

#include <stdio.h>
#include <string.h>

static void print_message(const ptxopt_message *message, void *context) {
    if (message->kind == PTXOPT_APPLIED)
        printf("%s %s in %s at %u\n", (const char *)context, message->pass, message->function,
               message->at.line);
    else if (message->kind == PTXOPT_ERROR)
        printf("error at %u: %.*s\n", message->at.line, (int)message->line_length,
               message->line_text);
}

static char *demangle(const char *name, void *context) {
    (void)context;
    return strcmp(name, "copy") == 0 ? strdup("ns::copy(int)") : NULL;
}

int main(int argc, char **argv) {
    ptxopt_options *options = ptxopt_options_create();
    ptxopt_options_set_listener(options, print_message, "applied");
    ptxopt_options_set_demangler(options, demangle, NULL);
    if (argc != 2 || ptxopt_options_set(options, "--no-such-flag") != PTXOPT_BAD_OPTION ||
        !*ptxopt_options_error(options) || ptxopt_options_set(options, "--restrict=ns::copy") ||
        ptxopt_options_set(options, "--remarks"))
        return 1;
    char *output = NULL;
    size_t size = 0;
    if (ptxopt_optimize(options, "nonsense", strlen("nonsense"), &output, NULL) !=
            PTXOPT_BAD_INPUT ||
        ptxopt_optimize(options, argv[1], strlen(argv[1]), &output, &size) != PTXOPT_OK)
        return 1;
    printf("%.*s", (int)size, output);
    for (size_t i = 0; ptxopt_pass(i); i++)
        printf("pass %s %d\n", ptxopt_pass(i)->name, ptxopt_pass(i)->by_default != 0);
    printf("%s %s\n", ptxopt_status_text(PTXOPT_OK), ptxopt_version());
    ptxopt_free(output);
    ptxopt_options_destroy(options);
    return 0;
}
