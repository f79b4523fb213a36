/* What a program takes, and its --help and --version. */
#ifndef PROGRAMS_SHARED_USAGE_H
#define PROGRAMS_SHARED_USAGE_H

#include "lib/option_table.h"

/* A bit for each OptionGroup. */
enum { TAKES_PROMISES = 1 << OPTIONS_PROMISES, TAKES_ALL = (1 << OPTION_GROUP_COUNT) - 1 };

typedef struct ProgramUsage {
    const char *program;
    const char *opening, *closing; /* of --help. With no opening, it has no --help or --version */
    const OptionRow *own;
    unsigned groups; /* of the library's options */
} ProgramUsage;

bool usage_takes_group(const ProgramUsage *usage, OptionGroup group);

/* All that the program takes, in the order of --help, from index 0; NULL past the last. */
const OptionRow *usage_option(const ProgramUsage *usage, size_t index);

/* Whether the flag is --help or --version. If so, the answer has been printed. */
bool usage_answers(const ProgramUsage *usage, const char *flag);

/* Ends a row that takes a number within the bounds. Only command_line_parse stores the default. */
#define OPTION_COUNTS(Type, member, by_default, from, to)                                          \
    option_set_number, OPTION_MEMBER(Type, member), .number = (by_default), .least = (from),       \
                                                    .greatest = (to)

const char *option_set_number(const OptionUse *use);

#endif
