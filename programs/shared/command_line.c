#include "programs/shared/command_line.h"

#include "programs/shared/flags.h"

#include <string.h>

static void store_defaults(const CommandLine *line) {
    for (const OptionRow *row = line->usage->own; row->form; row++)
        if (row->set == option_set_number)
            option_store(row, line->own, row->number);
}

static int take_flag(const CommandLine *line, const char *flag) {
    if (usage_answers(line->usage, flag))
        return flags_finish_listing(line->printer);
    const OptionRow *own = option_find(line->usage->own, flag);
    const OptionRow *shared = own ? NULL : flags_find(flag);
    const char *refusal = shared && usage_takes_group(line->usage, shared->group)
                              ? flags_apply(line->library, line->printer, line->arena, flag)
                              : option_apply(own, flag, line->own, line->arena);
    if (refusal)
        return flags_refuse(line->printer, refusal, NULL);
    return own && own->is_final ? flags_finish_listing(line->printer) : COMMAND_PROCEEDS;
}

/* `-o`, but not `-oOUT`. */
static bool awaits_value(const CommandLine *line, const char *flag) {
    const OptionRow *row = option_find(line->usage->own, flag);
    return row && strchr(row->form, ' ') && !flag[option_name_length(row)];
}

int command_line_parse(CommandLine *line, char *const *arguments) {
    store_defaults(line);
    int status = COMMAND_PROCEEDS;
    for (bool only_files = false; *arguments && status == COMMAND_PROCEEDS; arguments++) {
        const char *argument = *arguments;
        if (only_files || argument[0] != '-' || argument[1] == '\0')
            PUSH(line->arena, line->files, argument);
        else if (strcmp(argument, "--") == 0)
            only_files = true;
        else if (awaits_value(line, argument) && arguments[1])
            status = take_flag(line, arena_format(line->arena, "%s%s", argument, *++arguments));
        else
            status = take_flag(line, argument);
    }
    return status;
}
