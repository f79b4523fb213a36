/* Reads the arguments of a program that takes options and files in any order. */
#ifndef PROGRAMS_SHARED_COMMAND_LINE_H
#define PROGRAMS_SHARED_COMMAND_LINE_H

#include "programs/shared/printer.h"
#include "programs/shared/usage.h"

/* In place of an exit status: the arguments ask for the program's real work. */
enum { COMMAND_PROCEEDS = -1 };

typedef struct CommandLine {
    const ProgramUsage *usage;
    void *own;               /* the target of the program's own options */
    ptxopt_options *library; /* may be NULL if the program takes none of the library's */
    Printer *printer;
    Arena *arena;
    LIST(const char *) files; /* the result */
} CommandLine;

/* Returns COMMAND_PROCEEDS, or the status of having refused an argument or printed an answer. */
int command_line_parse(CommandLine *line, char *const *arguments);

#endif
