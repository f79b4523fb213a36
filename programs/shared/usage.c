#include "programs/shared/usage.h"

#include "lib/options.h"
#include "programs/shared/flags.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORM_COLUMN = 2, ITEM_COLUMN = 6, HELP_COLUMN = 24, LINE_WIDTH = 80 };

const char *option_set_number(const OptionUse *use) {
    const OptionRow *row = use->row;
    errno = 0;
    uint64_t number = strtoull(use->value, NULL, 10);
    if (use->value[strspn(use->value, "0123456789")] || errno || number < row->least ||
        number > row->greatest)
        return arena_format(use->arena, "%.*s takes a number from %" PRIu64 " to %" PRIu64,
                            option_name_length(row), row->form, row->least, row->greatest);
    option_store(row, use->target, number);
    return NULL;
}

/* Returns the column that it ends in. */
static int print_word(int column, const char *word, int length) {
    if (column >= HELP_COLUMN && column + 1 + length > LINE_WIDTH) {
        putchar('\n');
        column = 0;
    }
    return column +
           printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
}

static void print_entry(int indent, const char *name, const char *help, const char *note) {
    int column = printf("%*s%s", indent, "", name);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (int length; (length = (int)strcspn(help, " ")); help += length + (help[length] == ' '))
        column = print_word(column, help, length);
    if (*note)
        print_word(column, note, (int)strlen(note));
    putchar('\n');
}

static void print_row(const OptionRow *row) {
    char note[sizeof "(default 18446744073709551615)"] = "";
    if (row->set == option_set_number)
        snprintf(note, sizeof note, "(default %" PRIu64 ")", row->number);
    print_entry(FORM_COLUMN, row->form, row->help, note);
    for (size_t i = 0; row->item && row->item(i).name; i++)
        if (row->item(i).help)
            print_entry(ITEM_COLUMN, row->item(i).name, row->item(i).help, "");
}

static const char *print_help(const OptionUse *use) {
    static const char *const headings[OPTION_GROUP_COUNT] = {
        [OPTIONS_PASSES] = "Passes",
        [OPTIONS_PROMISES] = "Promises (a false one gives wrong code)",
        [OPTIONS_REPORTS] = "Reports, on standard error",
        [OPTIONS_DEBUGGING] = "Debugging",
    };
    const ProgramUsage *usage = use->target;
    printf("%s\n", usage->opening);
    OptionGroup group = OPTIONS_OWN;
    const OptionRow *row;
    for (size_t i = 0; (row = usage_option(usage, i)); i++) {
        if (row->group != group)
            printf("\n%s:\n", headings[row->group]);
        group = row->group;
        print_row(row);
    }
    if (usage->closing)
        printf("\n%s", usage->closing);
    return NULL;
}

static const char *print_version(const OptionUse *use) {
    const ProgramUsage *usage = use->target;
    printf("%s %s\n", usage->program, ptxopt_version());
    return NULL;
}

static const OptionRow questions[] = {
    {OPTIONS_OWN, "--help", "print this text", print_help, .alias = "-h"},
    {OPTIONS_OWN, "--version", "print the version", print_version},
    {0},
};

bool usage_takes_group(const ProgramUsage *usage, OptionGroup group) {
    return group == OPTIONS_OWN || (usage->groups >> group & 1);
}

const OptionRow *usage_option(const ProgramUsage *usage, size_t index) {
    const OptionRow *tables[] = {usage->own, usage->opening ? questions : NULL, library_options,
                                 printer_options};
    for (OptionGroup group = 0; group < OPTION_GROUP_COUNT; group++)
        for (size_t i = 0; usage_takes_group(usage, group) && i < COUNT_OF(tables); i++)
            for (const OptionRow *row = tables[i]; row && row->form; row++)
                if (row->group == group && index-- == 0)
                    return row;
    return NULL;
}

bool usage_answers(const ProgramUsage *usage, const char *flag) {
    const OptionRow *row = option_find(questions, flag);
    if (row)
        row->set(&(OptionUse){.row = row, .target = (void *)usage});
    return row != NULL;
}
