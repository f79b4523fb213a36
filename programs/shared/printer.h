/* Shows the library's messages and a program's own, in the form that editors parse or as JSON. */
#ifndef PROGRAMS_SHARED_PRINTER_H
#define PROGRAMS_SHARED_PRINTER_H

#include "programs/shared/remarks.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Printer {
    FILE *stream;
    const char *program;
    const char *file; /* what to call the PTX that the library is reading */
    bool colour;
    bool json; /* every message is an element of one array, which printer_finish closes */
    bool has_errors;
    bool has_elements;
    bool has_statistics_heading;
    char *function; /* the one that the last "In function" line named */
    FoldedRemarks remarks;
} Printer;

/* Prints to standard error, in colour if that is a terminal and NO_COLOR is not set. */
Printer printer_create(const char *program);

/* A ptxopt_listener whose context is a Printer. Remarks in text wait for printer_flush. */
void print_message(const ptxopt_message *message, void *context);

/* An error or a warning that has no place in a file. */
__attribute__((format(printf, 3, 4))) void
print_diagnostic(Printer *printer, ptxopt_message_kind kind, const char *format, ...);

/* Prints the remarks that wait, with a count in place of the repeats. */
void printer_flush(Printer *printer);

void printer_finish(Printer *printer);

#endif
