#include "python/bridge.h"

#include "programs/shared/demangle.h"
#include "programs/shared/json.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void record(const ptxopt_message *message, void *context) {
    FILE *stream = context;
    char *line = message->line_text ? strndup(message->line_text, message->line_length) : NULL;
    putc('[', stream);
    json_print_message(stream, message, NULL);
    putc(',', stream);
    json_print_string(stream, line ? line : "");
    fputs("]\n", stream);
    free(line);
}

ptxopt_status ptxopt_python_run(ptxopt_options *options, const char *input, size_t size,
                                char **output, size_t *output_size, char **messages) {
    size_t length = 0;
    FILE *stream = open_memstream(messages, &length);
    if (!stream)
        return PTXOPT_OUT_OF_MEMORY;
    ptxopt_options_set_demangler(options, demangle, NULL);
    ptxopt_options_set_listener(options, record, stream);
    ptxopt_status status = ptxopt_optimize(options, input, size, output, output_size);
    ptxopt_options_set_listener(options, NULL, NULL);
    bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole && *messages ? status : PTXOPT_OUT_OF_MEMORY;
}

char *ptxopt_python_demangle(const char *name) {
    return demangle(name, NULL);
}
