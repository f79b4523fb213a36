#include "lib/option_table.h"

#include <string.h>

void option_store(const OptionRow *row, void *target, uint64_t number) {
    uint8_t byte = (uint8_t)number;
    uint16_t half = (uint16_t)number;
    uint32_t word = (uint32_t)number;
    const void *by_size[] = {[1] = &byte, [2] = &half, [4] = &word, [8] = &number};
    memcpy((char *)target + row->offset, by_size[row->size], row->size);
}

int option_name_length(const OptionRow *row) {
    return (int)strcspn(row->form, "= ");
}

const char *option_choices(const OptionRow *row) {
    const char *value = strchr(row->form, '=');
    return value && value[1] >= 'a' && value[1] <= 'z' ? value + 1 : NULL;
}

const char *option_set_constant(const OptionUse *use) {
    option_store(use->row, use->target, use->row->number);
    return NULL;
}

const char *option_set_choice(const OptionUse *use) {
    const OptionRow *row = use->row;
    const char *choice = option_choices(row);
    const char *passed = "";
    uint64_t number = row->number;
    do {
        size_t length = strcspn(choice, "|");
        if (strlen(use->value) == length && memcmp(use->value, choice, length) == 0) {
            option_store(row, use->target, number);
            return NULL;
        }
        passed = arena_format(use->arena, "%s%s%.*s", passed, *passed ? " or " : "", (int)length,
                              choice);
        choice += length;
        number++;
    } while (*choice++);
    return arena_format(use->arena, "%.*s is %s, not '%s'", option_name_length(row), row->form,
                        passed, use->value);
}

const OptionRow *option_find(const OptionRow *table, const char *flag) {
    const OptionRow *with_value = NULL;
    for (const OptionRow *row = table; row->form; row++) {
        if (row->alias && strcmp(flag, row->alias) == 0)
            return row;
        int length = option_name_length(row);
        if (strncmp(flag, row->form, length) != 0)
            continue;
        char separator = row->form[length];
        if (!separator && !flag[length])
            return row;
        if (separator == ' ' || (separator == '=' && (flag[length] == '=' || !flag[length])))
            with_value = row;
    }
    return with_value;
}

const char *option_apply(const OptionRow *row, const char *flag, void *target, Arena *arena) {
    if (!row)
        return arena_format(arena, "unknown option '%s'", flag);
    OptionUse use = {.row = row, .target = target, .arena = arena};
    int length = option_name_length(row);
    if (row->form[length] == ' ') {
        use.value = flag + length;
    } else if (row->form[length] == '=') {
        if (!flag[length] || !flag[length + 1])
            return arena_format(arena, "%.*s needs a value after '='", length, row->form);
        use.value = flag + length + 1;
    }
    return row->set(&use);
}
