#include "programs/shared/json.h"

#include "programs/shared/demangle.h"

#include <stdlib.h>

/* The length of the multi-byte UTF-8 character at `text`, or 0 if there is none (RFC 3629). */
static size_t character_length(const unsigned char *text) {
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xC0 || text[0] > 0xF7)
        return 0;
    size_t length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    unsigned code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    if (code < smallest[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    return length;
}

void json_print_string(FILE *stream, const char *text) {
    putc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        size_t length = character_length(at);
        if (length > 0) {
            fwrite(at, 1, length, stream);
            at += length - 1;
        } else if (*at >= 0x80) {
            fputs("\\ufffd", stream);
        } else if (*at == '"' || *at == '\\') {
            fprintf(stream, "\\%c", *at);
        } else if (*at < ' ' || *at == 0x7F) {
            fprintf(stream, "\\u%04x", *at);
        } else {
            putc(*at, stream);
        }
    }
    putc('"', stream);
}

static void print_member(FILE *stream, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(stream, ", \"%s\": ", name);
    json_print_string(stream, value);
}

static void print_location(FILE *stream, const char *name, const ptxopt_location *at) {
    if (at->line == 0)
        return;
    fprintf(stream, ", \"%s\": {\"line\": %u, \"column\": %u", name, at->line, at->column);
    if (at->source_file) {
        print_member(stream, "source_file", at->source_file);
        fprintf(stream, ", \"source_line\": %u, \"source_column\": %u", at->source_line,
                at->source_column);
    }
    putc('}', stream);
}

void json_print_message(FILE *stream, const ptxopt_message *message, const char *file) {
    static const char *const kinds[] = {
        [PTXOPT_ERROR] = "error",   [PTXOPT_WARNING] = "warning",     [PTXOPT_APPLIED] = "applied",
        [PTXOPT_MISSED] = "missed", [PTXOPT_STATISTIC] = "statistic", [PTXOPT_DUMP] = "dump",
    };
    fprintf(stream, "{\"kind\": \"%s\"", kinds[message->kind]);
    print_member(stream, "pass", message->pass);
    print_member(stream, "text", message->text);
    print_member(stream, "file", file);
    print_location(stream, "at", &message->at);
    print_location(stream, "cause", &message->cause);
    if (message->function) {
        char *readable = demangle(message->function, NULL);
        print_member(stream, "function", message->function);
        print_member(stream, "demangled", readable ? readable : message->function);
        free(readable);
    }
    if (message->kind == PTXOPT_STATISTIC)
        fprintf(stream, ", \"applied\": %zu, \"missed\": %zu", message->applied, message->missed);
    putc('}', stream);
}
