/* Run by the build: copies packaging/completion.bash from standard input, and adds the words that
 * each installed program takes. */
#include "programs/cc/options.h"
#include "programs/check/options.h"
#include "programs/ptxas/options.h"
#include "programs/ptxopt/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ProgramUsage *const programs[] = {&ptxopt_usage, &cc_usage, &check_usage,
                                               &ptxas_usage};

/* As the choices of `--remarks=text|json` are, since `--remarks` is an option too. */
static bool is_optional_choice(const ProgramUsage *usage, const OptionRow *row) {
    int length = option_name_length(row);
    const OptionRow *other;
    for (size_t i = 0; option_choices(row) && (other = usage_option(usage, i)); i++)
        if (strncmp(other->form, row->form, length) == 0 && !other->form[length])
            return true;
    return false;
}

/* An option that must have a value keeps its `=`. */
static void print_options(const ProgramUsage *usage) {
    printf("    %s) echo", usage->program);
    const OptionRow *row;
    for (size_t i = 0; (row = usage_option(usage, i)); i++) {
        int length = option_name_length(row);
        if (!is_optional_choice(usage, row))
            printf(" %.*s", length + (row->form[length] == '='), row->form);
    }
    puts(" ;;");
}

static void print_values(const ProgramUsage *usage, const OptionRow *row) {
    const char *choices = option_choices(row);
    if (!choices && !row->item)
        return;
    printf("    '%s %.*s') echo", usage->program, option_name_length(row), row->form);
    if (choices)
        putchar(' ');
    for (; choices && *choices; choices++)
        putchar(*choices == '|' ? ' ' : *choices);
    for (size_t i = 0; row->item && row->item(i).name; i++)
        printf(" %s", row->item(i).name);
    puts(" ;;");
}

int main(void) {
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
    puts("\n_ptxopt_words() {\n    case $1 in");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        print_options(programs[i]);
        for (size_t index = 0; usage_option(programs[i], index); index++)
            print_values(programs[i], usage_option(programs[i], index));
    }
    fputs("    esac\n}\n\ncomplete -o default -F _ptxopt", stdout);
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        printf(" %s", programs[i]->program);
    putchar('\n');
    return fflush(stdout) == 0 && !ferror(stdout) && !ferror(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
