#include "opt/eligibility.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_globs(const Settings *settings) {
    EACH_OF (rule, settings->promises.rules)
        if (rule->glob)
            return true;
    return settings->skip.count || settings->specializations.count;
}

static const char *demangle(Optimizer *optimizer, const Function *function) {
    enum { LONGEST_DEMANGLED = 16384 };
    const Settings *settings = optimizer->settings;
    if (!settings->demangle || !has_globs(settings))
        return NULL;
    char *name = settings->demangle(function_name(function), settings->demangle_context);
    if (!name)
        return NULL;
    /* It waits on the stack, since it would leak if the arena ran out while it is held. */
    char copy[LONGEST_DEMANGLED];
    (void)snprintf(copy, sizeof copy, "%s", name);
    free(name);
    return arena_string(&optimizer->module->arena, copy, strlen(copy));
}

static void warn(Optimizer *optimizer, const char *text, const Function *function, Site at) {
    add_remark(optimizer, (Remark){REMARK_WARNING, text, .function = function, .at = at});
}

static void check_parameters(Optimizer *optimizer, const RestrictRule *rule,
                             const Function *kernel) {
    for (uint32_t i = 0; i < rule->words.count; i++) {
        RestrictedWord word = rule->words.items[i];
        if (word.parameter < kernel->inputs.count && word.offset % 8 == 0 &&
            word.offset + 8 <= kernel->inputs.items[word.parameter]->size)
            continue;
        warn(optimizer,
             arena_format(&optimizer->module->arena,
                          "--restrict=%s: %s can have no pointer at %u+%u", rule->glob,
                          function_name(kernel), word.parameter, word.offset),
             kernel, (Site){0});
    }
}

/* Returns whether a --skip glob is among those that match. */
static bool match_globs(Optimizer *optimizer, const Function *function, const char *demangled) {
    const Settings *settings = optimizer->settings;
    bool skipped = false;
    for (uint32_t i = 0; i < settings->skip.count; i++)
        if (glob_matches_function(settings->skip.items[i], function, demangled))
            skipped = optimizer->glob_matched[i] = true;
    for (uint32_t i = 0; function->is_kernel && i < settings->promises.rules.count; i++) {
        const RestrictRule *rule = &settings->promises.rules.items[i];
        if (rule->glob && glob_matches_function(rule->glob, function, demangled)) {
            optimizer->glob_matched[settings->skip.count + i] = true;
            check_parameters(optimizer, rule, function);
        }
    }
    bool *matched = optimizer->glob_matched + settings->skip.count + settings->promises.rules.count;
    for (uint32_t i = 0; function->is_kernel && i < settings->specializations.count; i++)
        matched[i] |=
            glob_matches_function(settings->specializations.items[i].glob, function, demangled);
    return skipped;
}

bool may_optimize(Optimizer *optimizer, Function *function) {
    FunctionRecord *record = record_of(optimizer, function);
    if (record->decided)
        return !record->left_alone;
    record->decided = true;
    record->demangled = demangle(optimizer, function);
    const char *why = NULL;
    if (match_globs(optimizer, function, record->demangled) ||
        (function->annotations & ANNOTATION_SKIP))
        why = "left alone, as asked";
    else if (optimizer->module->is_debug)
        why = "left alone: the module is built for debugging";
    else if (function->unknown)
        why = "left alone: this statement is unknown, and might branch or write registers late";
    if (why && optimizer->settings->remarks && optimizer->settings->pipeline.count)
        add_remark(optimizer,
                   (Remark){REMARK_MISSED, why, .function = function,
                            .at = site_of(function, function->unknown ? function->unknown
                                                                      : function->first)});
    record->left_alone = why != NULL;
    return !why;
}

void warn_of_unused_requests(Optimizer *optimizer) {
    const Settings *settings = optimizer->settings;
    Arena *arena = &optimizer->module->arena;
    for (uint32_t i = 0; i < settings->skip.count; i++)
        if (!optimizer->glob_matched[i])
            warn(optimizer,
                 arena_format(arena, "--skip=%s matches no function", settings->skip.items[i]),
                 NULL, (Site){0});
    for (uint32_t i = 0; i < settings->promises.rules.count; i++) {
        const char *glob = settings->promises.rules.items[i].glob;
        if (glob && !optimizer->glob_matched[settings->skip.count + i])
            warn(optimizer, arena_format(arena, "--restrict=%s matches no kernel", glob), NULL,
                 (Site){0});
    }
    const bool *matched =
        optimizer->glob_matched + settings->skip.count + settings->promises.rules.count;
    EACH_OF (rule, settings->specializations)
        if (!*matched++)
            warn(optimizer, arena_format(arena, "--specialize=%s matches no kernel", rule->glob),
                 NULL, (Site){0});
    Span unknown = optimizer->module->unknown_directive;
    /* In a version that is known whole, it is most likely misspelt. */
    if (unknown.end && optimizer->module->version <= NEWEST_KNOWN_VERSION)
        warn(optimizer,
             arena_format(arena, "the directive '%.*s' is not known, and is passed through",
                          (int)(unknown.end - unknown.begin),
                          optimizer->module->source + unknown.begin),
             NULL, (Site){.known = true, .offset = unknown.begin});
    if (optimizer->module->bad_annotation)
        warn(optimizer,
             "ignored: a 'ptxopt:' comment stands inside a function and says restrict, "
             "same-or-disjoint, no-index-wrap or skip",
             NULL, (Site){.known = true, .offset = optimizer->module->bad_annotation});
}
