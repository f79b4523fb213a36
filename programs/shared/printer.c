#include "programs/shared/printer.h"

#include "programs/shared/demangle.h"
#include "programs/shared/json.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define BLUE "\033[1;34m"
#define MAGENTA "\033[1;35m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

/* Of a longer line, only this many bytes around the caret are shown. */
enum { EXCERPT_WIDTH = 160 };

static void set_style(const Printer *printer, const char *style) {
    if (printer->colour)
        fputs(style, printer->stream);
}

/* Control characters from the input must not reach a terminal or split a line. */
static void print_visible(FILE *stream, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        putc((byte < ' ' && byte != '\t') || byte == 0x7F ? '?' : byte, stream);
    }
}

static void print_text(FILE *stream, const char *text) {
    print_visible(stream, text, strlen(text));
}

static void print_place(FILE *stream, const char *file, unsigned line, unsigned column) {
    print_text(stream, file);
    if (line)
        fprintf(stream, ":%u", line);
    if (line && column)
        fprintf(stream, ":%u", column);
}

static void print_lead(const Printer *printer, const char *file, unsigned line, unsigned column,
                       const char *style, const char *severity) {
    set_style(printer, BOLD);
    print_place(printer->stream, file ? file : printer->program, line, column);
    fputs(": ", printer->stream);
    set_style(printer, style);
    fprintf(printer->stream, "%s: ", severity);
    set_style(printer, PLAIN);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static void print_excerpt(const Printer *printer, const char *line, size_t length, size_t caret) {
    while (length > 0 && (line[length - 1] == '\r' || line[length - 1] == '\n'))
        length--;
    if (caret > length)
        caret = length;
    size_t first = 0;
    if (length > EXCERPT_WIDTH && caret > EXCERPT_WIDTH / 2)
        first = caret - EXCERPT_WIDTH / 2;
    size_t end = length - first > EXCERPT_WIDTH ? first + EXCERPT_WIDTH : length;
    while (first < caret && continues_character(line[first]))
        first++;
    while (end > caret && end < length && continues_character(line[end]))
        end--;

    FILE *stream = printer->stream;
    fputs(first > 0 ? "..." : "", stream);
    print_visible(stream, line + first, end - first);
    fputs(end < length ? "...\n" : "\n", stream);
    fputs(first > 0 ? "   " : "", stream);
    for (size_t i = first; i < caret; i++)
        if (!continues_character(line[i]))
            putc(line[i] == '\t' ? '\t' : ' ', stream);
    set_style(printer, GREEN);
    putc('^', stream);
    set_style(printer, PLAIN);
    putc('\n', stream);
}

static void print_problem(const Printer *printer, const ptxopt_message *message, const char *file) {
    bool is_error = message->kind == PTXOPT_ERROR;
    const ptxopt_location *at = &message->at;
    print_lead(printer, file, at->line, at->column, is_error ? RED : MAGENTA,
               is_error ? "error" : "warning");
    print_text(printer->stream, message->text);
    putc('\n', printer->stream);
    if (message->line_text && at->column > 0)
        print_excerpt(printer, message->line_text, message->line_length, at->column - 1);
}

/* C++ names are too long to repeat on every line, so they get a line of their own, as in GCC. */
static void announce_function(Printer *printer, const char *function) {
    if (!function || (printer->function && strcmp(printer->function, function) == 0))
        return;
    free(printer->function);
    printer->function = strdup(function);
    char *readable = demangle(function, NULL);
    print_text(printer->stream, printer->file);
    fputs(": In function '", printer->stream);
    print_text(printer->stream, readable ? readable : function);
    fputs("':\n", printer->stream);
    free(readable);
}

/* Points at the CUDA source where `.loc` gives it, and then names the PTX line in parentheses. */
static void print_in_source(const Printer *printer, const ptxopt_location *at, const char *style,
                            const char *severity, const char *text) {
    bool has_source = at->source_file && at->source_line > 0;
    if (has_source)
        print_lead(printer, at->source_file, at->source_line, at->source_column, style, severity);
    else
        print_lead(printer, printer->file, at->line, at->column, style, severity);
    print_text(printer->stream, text);
    if (has_source)
        fprintf(printer->stream, " (PTX line %u)", at->line);
}

static void print_remark(Printer *printer, const ptxopt_message *message, size_t count) {
    bool is_missed = message->kind == PTXOPT_MISSED;
    announce_function(printer, message->function);
    print_in_source(printer, &message->at, BLUE, is_missed ? "remark: missed" : "remark",
                    message->text);
    if (count > 1)
        fprintf(printer->stream, " (%zu times)", count);
    if (message->pass)
        fprintf(printer->stream, " [%s]", message->pass);
    putc('\n', printer->stream);
    if (message->cause.line > 0) {
        print_in_source(printer, &message->cause, CYAN, "note", "because of this statement");
        putc('\n', printer->stream);
    }
}

void printer_flush(Printer *printer) {
    for (const FoldedRemark *remark = printer->remarks.head; remark; remark = remark->next)
        print_remark(printer, &remark->first, remark->count);
    remarks_clear(&printer->remarks);
}

static void print_statistic(Printer *printer, const ptxopt_message *message) {
    if (!printer->has_statistics_heading)
        fprintf(printer->stream, "%-20s %9s %9s\n", "pass", "applied", "missed");
    printer->has_statistics_heading = true;
    fprintf(printer->stream, "%-20s %9zu %9zu\n", message->pass, message->applied, message->missed);
}

static void print_about(Printer *printer, const ptxopt_message *message, const char *file) {
    printer->has_errors |= message->kind == PTXOPT_ERROR;
    if (printer->json) {
        fputs(printer->has_elements ? ",\n" : "[\n", printer->stream);
        printer->has_elements = true;
        json_print_message(printer->stream, message, file);
        return;
    }
    switch (message->kind) {
    case PTXOPT_ERROR:
    case PTXOPT_WARNING:
        print_problem(printer, message, file);
        break;
    case PTXOPT_APPLIED:
    case PTXOPT_MISSED:
        if (!remarks_add(&printer->remarks, message))
            print_remark(printer, message, 1);
        break;
    case PTXOPT_STATISTIC:
        printer_flush(printer);
        print_statistic(printer, message);
        break;
    case PTXOPT_DUMP:
        printer_flush(printer);
        fputs(message->text, printer->stream);
        break;
    }
}

void print_message(const ptxopt_message *message, void *context) {
    Printer *printer = context;
    print_about(printer, message, printer->file);
}

void print_diagnostic(Printer *printer, ptxopt_message_kind kind, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    ptxopt_message message = {.kind = kind, .text = text ? text : "out of memory"};
    print_about(printer, &message, NULL);
    free(text);
}

void printer_finish(Printer *printer) {
    printer_flush(printer);
    if (printer->json)
        fputs(printer->has_elements ? "\n]\n" : "[]\n", printer->stream);
    fflush(printer->stream);
    free(printer->function);
    printer->function = NULL;
    printer->has_errors = printer->has_elements = printer->has_statistics_heading = false;
}

Printer printer_create(const char *program) {
    /* Unbuffered, each character would be a system call, and parallel jobs would garble lines. */
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOLBF, sizeof buffer);
    const char *terminal = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    bool is_refused = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return (Printer){.stream = stderr,
                     .program = program,
                     .file = program,
                     .colour = !is_refused && isatty(STDERR_FILENO)};
}
