#include "lib/options.h"

#include "lib/specializations.h"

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

static bool asks_for_test(const Settings *settings) {
    return settings->specializations.count ||
           (settings->promises.assumptions & ASSUME_SAME_OR_DISJOINT);
}

Settings options_settings(const ptxopt_options *options, Arena *arena) {
    Settings settings = options->settings;
    settings.passes_were_named = options->chosen != NULL;
    uint32_t count = options->chosen ? options->chosen_count : PASS_COUNT;
    for (uint32_t i = 0; i < count && settings.level != LEVEL_O0; i++) {
        uint8_t pass = options->chosen ? options->chosen[i] : (uint8_t)i;
        const PassInfo *info = pass_table[pass];
        bool is_implied = (info->info.with_o3 && settings.level == LEVEL_O3) ||
                          (pass == fast_paths_index && asks_for_test(&settings));
        if ((options->chosen || info->info.by_default || is_implied) &&
            !(options->disabled >> pass & 1))
            PUSH(arena, settings.pipeline, pass);
    }
    return settings;
}

void options_admit(const ptxopt_options *options, Settings *settings, Arena *arena,
                   const Function *function) {
    if ((function->annotations & ANNOTATION_SAME_OR_DISJOINT) && settings->level == LEVEL_O2 &&
        !options->chosen && !(options->disabled >> fast_paths_index & 1) &&
        !is_in_pipeline(settings, fast_paths_index))
        PUSH(arena, settings->pipeline, fast_paths_index);
}

const ptxopt_pass_info *ptxopt_pass(size_t index) {
    return index < PASS_COUNT ? &pass_table[index]->info : NULL;
}

static OptionItem pass_item(size_t index) {
    return (OptionItem){ptxopt_pass(index) ? ptxopt_pass(index)->name : NULL};
}

static OptionItem assumption_item(size_t index) {
    static const OptionItem assumptions[] = {
        {"same-or-disjoint", "a kernel's pointers are equal or `restrict`; a test tells which"},
        {"global-pointers", "a pointer loaded from memory is global"},
        {"no-index-wrap", "a 32-bit `x + c` widened into an address does not wrap"},
        {"frame-objects", "an address stays inside its object of the stack frame"},
        {"one-definition", "no different code replaces a .weak function at link time"},
    };
    return index < COUNT_OF(assumptions) ? assumptions[index] : (OptionItem){0};
}

static Settings *settings_of(const OptionUse *use) {
    return &((ptxopt_options *)use->target)->settings;
}

static const char *set_passes(const OptionUse *use) {
    return set_pass_list(use->target, use->value, false);
}

static const char *set_disable(const OptionUse *use) {
    return set_pass_list(use->target, use->value, true);
}

static const char *set_skip(const OptionUse *use) {
    PUSH(use->arena, settings_of(use)->skip,
         arena_string(use->arena, use->value, strlen(use->value)));
    return NULL;
}

static const char *set_restrict(const OptionUse *use) {
    return promises_add_restrict(&settings_of(use)->promises, use->arena, use->value);
}

static const char *set_assume(const OptionUse *use) {
    return promises_add_assumptions(&settings_of(use)->promises, use->arena, use->value);
}

static const char *set_specialize(const OptionUse *use) {
    return add_specialization(settings_of(use), use->arena, use->value);
}

static const char *set_max_rewrites(const OptionUse *use) {
    if (use->value[strspn(use->value, "0123456789")])
        return arena_format(use->arena, "--max-rewrites takes a whole number, not '%s'",
                            use->value);
    settings_of(use)->max_rewrites = strtoull(use->value, NULL, 10);
    return NULL;
}

static const char *set_max_registers(const OptionUse *use) {
    unsigned long long count = strtoull(use->value, NULL, 10);
    if (use->value[strspn(use->value, "0123456789")] || count == 0)
        return arena_format(use->arena, "--max-registers takes a number above 0, not '%s'",
                            use->value);
    settings_of(use)->max_registers = count < UINT8_MAX ? (uint32_t)count : UINT8_MAX;
    return NULL;
}

#define STORES(member, value) OPTION_STORES(ptxopt_options, member, value)

const OptionRow library_options[] = {
    {OPTIONS_PASSES, "-O0", "parse and print, with no passes", STORES(settings.level, LEVEL_O0)},
    {OPTIONS_PASSES, "-O2", "the default: what is proved or promised",
     STORES(settings.level, LEVEL_O2)},
    {OPTIONS_PASSES, "-O3", "also fast paths behind run-time tests; needs no promise",
     STORES(settings.level, LEVEL_O3)},
    {OPTIONS_PASSES, "--specialize=GLOB:N[+OFFSET]=VALUE,...",
     "a tested fast path for these values of parameters (from 0), or for block=X[xY[xZ]] or "
     "grid=X[xY[xZ]]",
     set_specialize},
    {OPTIONS_PASSES, "--fallback=keep|trap",
     "what a failed test does; trap is for counting the fast path, and seeing that it is taken",
     OPTION_CHOOSES(ptxopt_options, settings.fallback_traps, false)},
    {OPTIONS_PASSES, "--passes=A,B", "run only these, in this order", set_passes, pass_item},
    {OPTIONS_PASSES, "--disable=A,B[:NAME]", "run all but these; with NAME, in that function alone",
     set_disable, pass_item},
    {OPTIONS_PASSES, "--skip=GLOB", "leave these functions alone", set_skip},
    {OPTIONS_PASSES, "--divergent-index=param|global",
     "where to read a table of parameters or constants at a per-thread index",
     OPTION_CHOOSES(ptxopt_options, settings.divergent_index, READ_FROM_BANK)},
    {OPTIONS_PASSES, "--max-registers=N", "ptxas will be given -maxrregcount=N", set_max_registers},
    {OPTIONS_PASSES, "--relocatable", "ptxas will be given -c", STORES(settings.relocatable, true)},
    {OPTIONS_PASSES, "--keep-stores", "move and remove no global store, for ptxas's -dscm=wt",
     STORES(settings.keep_stores, true)},

    {OPTIONS_PROMISES, "--restrict",
     "every pointer in a kernel's parameters is `restrict`, struct members and integers used as "
     "addresses too",
     set_restrict},
    {OPTIONS_PROMISES, "--restrict=GLOB[:N[+OFFSET],...]",
     "the same for these kernels, or these parameters (from 0)", set_restrict},
    {OPTIONS_PROMISES, "--assume=A,B", "any of:", set_assume, assumption_item},

    {OPTIONS_REPORTS, "--stats", "rewrites per pass", STORES(stats, true)},
    {OPTIONS_REPORTS, "--remarks", "what was done, and what blocked a rewrite",
     STORES(settings.remarks, true)},

    {OPTIONS_DEBUGGING, "--reprint", "print every statement from the IR", STORES(reprint, true)},
    {OPTIONS_DEBUGGING, "--print-ssa", "list each function in SSA form", STORES(print_ssa, true)},
    {OPTIONS_DEBUGGING, "--verify-each", "check the IR after each pass",
     STORES(settings.verify_each, true)},
    {OPTIONS_DEBUGGING, "--max-rewrites=N", "stop after N rewrites, for bisecting",
     set_max_rewrites},
    {0},
};

ptxopt_status ptxopt_options_set(ptxopt_options *options, const char *flag) {
    if (setjmp(options->heap.on_exhaustion)) {
        options->error = "out of memory";
        return PTXOPT_OUT_OF_MEMORY;
    }
    const char *error =
        option_apply(option_find(library_options, flag), flag, options, &options->arena);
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
