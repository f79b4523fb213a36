/* An option is one row of a table. The parsing, --help and the completion all read that row. */
#ifndef LIB_OPTION_TABLE_H
#define LIB_OPTION_TABLE_H

#include "ir/arena.h"

/* The sections of --help, in order. A program takes the library's options by group. */
typedef enum OptionGroup {
    OPTIONS_OWN,
    OPTIONS_PASSES,
    OPTIONS_PROMISES,
    OPTIONS_REPORTS,
    OPTIONS_DEBUGGING,
    OPTION_GROUP_COUNT,
} OptionGroup;

typedef struct OptionRow OptionRow;

typedef struct OptionUse {
    const OptionRow *row;
    const char *value; /* part of the flag; NULL if the form has none */
    void *target;      /* what the table's options are kept in */
    Arena *arena;
} OptionUse;

/* One of the names that an option takes a list of. */
typedef struct OptionItem {
    const char *name; /* NULL past the last */
    const char *help; /* NULL to leave it out of --help */
} OptionItem;

/* A table ends with a zeroed row. An option whose value may be left out has two rows. */
struct OptionRow {
    OptionGroup group;
    const char *form; /* `--stats`, `--skip=GLOB`, `--divergent-index=param|global` or `-o OUT` */
    const char *help;
    /* Returns NULL, or why it refuses, and then has changed nothing. */
    const char *(*set)(const OptionUse *use);
    OptionItem (*item)(size_t index);
    const char *alias;
    bool is_final; /* `set` prints an answer, which is all that the program does */

    /* For the setters that many rows share. */
    size_t offset, size; /* of an integer in the target */
    uint64_t number, least, greatest;
};

#define OPTION_MEMBER(Type, member)                                                                \
    .offset = offsetof(Type, member), .size = sizeof(((Type *)NULL)->member)

/* Each ends a row. The second stores `first` for the form's first choice, and counts on from it. */
#define OPTION_STORES(Type, member, value)                                                         \
    option_set_constant, OPTION_MEMBER(Type, member), .number = (value)
#define OPTION_CHOOSES(Type, member, first)                                                        \
    option_set_choice, OPTION_MEMBER(Type, member), .number = (first)

const char *option_set_constant(const OptionUse *use);
const char *option_set_choice(const OptionUse *use);
void option_store(const OptionRow *row, void *target, uint64_t number);

/* The form's name ends at a NUL, a `=` or a space. */
int option_name_length(const OptionRow *row);

/* The words that the value may be, with `|` between them; NULL if the form does not list them. */
const char *option_choices(const OptionRow *row);

/* A value follows the `=`, or the name itself if the form has a space. NULL if there is no row. */
const OptionRow *option_find(const OptionRow *table, const char *flag);

/* `row` is what option_find returned, even NULL. Returns NULL, or why the flag is refused. */
const char *option_apply(const OptionRow *row, const char *flag, void *target, Arena *arena);

#endif
