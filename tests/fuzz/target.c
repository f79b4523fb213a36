#include "tests/fuzz/target.h"

#include <ptxopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Heard {
    char error[256];
    size_t checksum;
} Heard;

static size_t length_of(const char *text) {
    return text ? strlen(text) : 0;
}

/* Reads every string of a message, so that a dangling one is seen. */
static void hear(const ptxopt_message *message, void *context) {
    Heard *heard = context;
    heard->checksum += length_of(message->text) + length_of(message->pass) +
                       length_of(message->function) + length_of(message->at.source_file) +
                       length_of(message->cause.source_file);
    for (size_t i = 0; message->line_text && i < message->line_length; i++)
        heard->checksum += (unsigned char)message->line_text[i];
    if (message->kind == PTXOPT_ERROR)
        snprintf(heard->error, sizeof heard->error, "line %u: %s", message->at.line, message->text);
}

static void fail(const char *what, const char *detail, const char *const *flags) {
    fprintf(stderr, "FAULT: %s: %s\nwith ptxopt", what, detail);
    for (; *flags; flags++)
        fprintf(stderr, " %s", *flags);
    fputc('\n', stderr);
    abort();
}

static ptxopt_status run(const char *input, size_t size, const char *const *flags, Heard *heard,
                         char **output, size_t *output_size) {
    ptxopt_options *options = ptxopt_options_create();
    for (const char *const *flag = flags; *flag; flag++)
        if (ptxopt_options_set(options, *flag) != PTXOPT_OK)
            fail("bad flag", ptxopt_options_error(options), flags);
    ptxopt_options_set_listener(options, hear, heard);
    ptxopt_status status = ptxopt_optimize(options, input, size, output, output_size);
    ptxopt_options_destroy(options);
    return status;
}

void optimize_or_refuse(const uint8_t *data, size_t size, const char *const *flags) {
    static const char *const parse_only[] = {"-O0", NULL};
    Heard heard = {0};
    char *output;
    size_t output_size;
    ptxopt_status status = run((const char *)data, size, flags, &heard, &output, &output_size);
    if (status == PTXOPT_BAD_INPUT && heard.error[0])
        return;
    if (status != PTXOPT_OK)
        fail(ptxopt_status_text(status), heard.error, flags);
    char *again;
    if (run(output, output_size, parse_only, &heard, &again, NULL) != PTXOPT_OK)
        fail("the output is refused", heard.error, flags);
    ptxopt_free(again);
    ptxopt_free(output);
}
