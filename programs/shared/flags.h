/* The optimizer's flags, which every program that optimizes takes. */
#ifndef PROGRAMS_SHARED_FLAGS_H
#define PROGRAMS_SHARED_FLAGS_H

#include "lib/option_table.h"
#include "programs/shared/printer.h"

enum { EXIT_BAD_USAGE = 2 };

/* What the programs add to the library's options. */
extern const OptionRow printer_options[];

/* Default options that report to `printer` and know C++ names; NULL when out of memory. */
ptxopt_options *flags_create_options(Printer *printer);

/* The row of the library or of the printer, or NULL. */
const OptionRow *flags_find(const char *flag);

/* Applies one flag to the options, or to the printer. Returns NULL, or why it was refused. */
const char *flags_apply(ptxopt_options *options, Printer *printer, Arena *arena, const char *flag);

/* Each returns the program's exit status. */
int flags_refuse(Printer *printer, const char *reason, const char *argument);
int flags_finish_listing(Printer *printer);

#endif
