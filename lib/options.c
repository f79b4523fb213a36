/* Flags to settings. */
#include "lib/options.h"

#include <stdlib.h>
#include <string.h>

ptxopt_options *ptxopt_options_create(void) {
    ptxopt_options *options = calloc(1, sizeof *options);
    if (options) {
        options->arena.heap = &options->heap;
        options->settings.max_rewrites = UINT64_MAX;
        options->error = "";
    }
    return options;
}

void ptxopt_options_destroy(ptxopt_options *options) {
    if (options)
        heap_destroy(&options->heap);
    free(options);
}

/* Each setter returns NULL, or a message and leaves the options as they were. */

static const char *set_pass_list(ptxopt_options *options, const char *value, bool disable) {
    LIST(uint8_t) passes = {0};
    uint32_t set = 0;
    do {
        size_t length = strcspn(value, disable ? ",:" : ",");
        uint8_t i = 0;
        while (i < PASS_COUNT && (strlen(pass_table[i]->info.name) != length ||
                                  memcmp(pass_table[i]->info.name, value, length) != 0))
            i++;
        if (i == PASS_COUNT)
            return arena_format(&options->arena, "unknown pass '%.*s'; --list-passes names them",
                                (int)length, value);
        PUSH(&options->arena, passes, i);
        set |= 1U << i;
        value += length;
    } while (*value++ == ',');
    if (value[-1] == ':') {
        if (!*value)
            return "--disable needs a function's name after ':'";
        Exemption exemption = {arena_string(&options->arena, value, strlen(value)), set};
        PUSH(&options->arena, options->settings.exemptions, exemption);
    } else if (disable) {
        options->disabled |= set;
    } else {
        options->chosen = passes.items;
        options->chosen_count = passes.count;
    }
    return NULL;
}

static const char *set_passes(ptxopt_options *options, const char *value) {
    return set_pass_list(options, value, false);
}

static const char *set_disable(ptxopt_options *options, const char *value) {
    return set_pass_list(options, value, true);
}

static const char *set_skip(ptxopt_options *options, const char *value) {
    PUSH(&options->arena, options->settings.skip,
         arena_string(&options->arena, value, strlen(value)));
    return NULL;
}

static const char *set_restrict(ptxopt_options *options, const char *value) {
    return promises_add_restrict(&options->settings.promises, &options->arena, value);
}

static const char *set_assume(ptxopt_options *options, const char *value) {
    return promises_add_assumptions(&options->settings.promises, &options->arena, value);
}

static const char *set_max_rewrites(ptxopt_options *options, const char *value) {
    if (value[strspn(value, "0123456789")])
        return arena_format(&options->arena, "--max-rewrites takes a whole number, not '%s'",
                            value);
    options->settings.max_rewrites = strtoull(value, NULL, 10);
    return NULL;
}

static const char *set_max_registers(ptxopt_options *options, const char *value) {
    unsigned long long count = strtoull(value, NULL, 10);
    if (value[strspn(value, "0123456789")] || count == 0)
        return arena_format(&options->arena, "--max-registers takes a number above 0, not '%s'",
                            value);
    options->settings.max_registers = count < UINT8_MAX ? (uint32_t)count : UINT8_MAX;
    return NULL;
}

static const char *set_divergent_index(ptxopt_options *options, const char *value) {
    if (strcmp(value, "param") != 0 && strcmp(value, "global") != 0)
        return arena_format(&options->arena, "--divergent-index is param or global, not '%s'",
                            value);
    options->settings.divergent_index_global = value[0] == 'g';
    return NULL;
}

static bool *switch_named(ptxopt_options *options, const char *flag) {
    const struct {
        const char *flag;
        bool *field;
    } switches[] = {
        {"-O0", &options->no_passes},
        {"--reprint", &options->reprint},
        {"--stats", &options->stats},
        {"--remarks", &options->settings.remarks},
        {"--print-ssa", &options->print_ssa},
        {"--verify-each", &options->settings.verify_each},
        {"--keep-stores", &options->settings.keep_stores},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (strcmp(switches[i].flag, flag) == 0)
            return switches[i].field;
    return NULL;
}

static const char *apply_flag(ptxopt_options *options, const char *flag) {
    static const struct {
        const char *name;
        const char *(*set)(ptxopt_options *options, const char *value);
    } setters[] = {
        {"--passes", set_passes},
        {"--disable", set_disable},
        {"--skip", set_skip},
        {"--restrict", set_restrict},
        {"--assume", set_assume},
        {"--max-rewrites", set_max_rewrites},
        {"--max-registers", set_max_registers},
        {"--divergent-index", set_divergent_index},
    };
    bool *field = switch_named(options, flag);
    if (field) {
        *field = true;
        return NULL;
    }
    if (strcmp(flag, "--restrict") == 0)
        return set_restrict(options, NULL);
    size_t length = strcspn(flag, "=");
    for (size_t i = 0; i < COUNT_OF(setters); i++) {
        if (strlen(setters[i].name) != length || memcmp(setters[i].name, flag, length) != 0)
            continue;
        if (!flag[length] || !flag[length + 1])
            return arena_format(&options->arena, "%s needs a value after '='", setters[i].name);
        return setters[i].set(options, flag + length + 1);
    }
    return arena_format(&options->arena, "unknown option '%s'", flag);
}

ptxopt_status ptxopt_options_set(ptxopt_options *options, const char *flag) {
    if (setjmp(options->heap.on_exhaustion)) {
        options->error = "out of memory";
        return PTXOPT_OUT_OF_MEMORY;
    }
    const char *error = apply_flag(options, flag);
    options->error = error ? error : "";
    return error ? PTXOPT_BAD_OPTION : PTXOPT_OK;
}

const char *ptxopt_options_error(const ptxopt_options *options) {
    return options->error;
}

void ptxopt_options_set_listener(ptxopt_options *options, ptxopt_listener *listener,
                                 void *context) {
    options->listener = listener;
    options->listener_context = context;
}

void ptxopt_options_set_demangler(ptxopt_options *options, ptxopt_demangler *demangler,
                                  void *context) {
    options->settings.demangle = demangler;
    options->settings.demangle_context = context;
}

Settings options_settings(const ptxopt_options *options, Arena *arena) {
    Settings settings = options->settings;
    settings.passes_were_named = options->chosen != NULL;
    uint32_t count = options->chosen ? options->chosen_count : PASS_COUNT;
    for (uint32_t i = 0; i < count && !options->no_passes; i++) {
        uint8_t pass = options->chosen ? options->chosen[i] : (uint8_t)i;
        if ((options->chosen || pass_table[pass]->info.by_default) &&
            !(options->disabled >> pass & 1))
            PUSH(arena, settings.pipeline, pass);
    }
    return settings;
}

const ptxopt_pass_info *ptxopt_pass(size_t index) {
    return index < PASS_COUNT ? &pass_table[index]->info : NULL;
}
