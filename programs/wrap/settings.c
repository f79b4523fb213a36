#include "programs/wrap/settings.h"

#include "programs/shared/flags.h"
#include "programs/wrap/marks.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"

#include <stdlib.h>

const OptionRow wrapper_options[] = {
    {OPTIONS_OWN, "--strict", "fail, where the original PTX would be used with a warning",
     OPTION_STORES(WrapperSettings, strict, true)},
    {OPTIONS_OWN, "--guard",
     "leave out the passes that make a kernel's stack or spills grow, its registers lower its "
     "occupancy, or its code grow for nothing; the default under -O3",
     OPTION_STORES(WrapperSettings, guard, GUARD_ALWAYS)},
    {OPTIONS_OWN, "--no-guard", "do not, even under -O3",
     OPTION_STORES(WrapperSettings, guard, GUARD_NEVER)},
    {OPTIONS_OWN, "--report", "print each kernel's figures from ptxas, before and after",
     OPTION_STORES(WrapperSettings, report, true)},
    {OPTIONS_OWN, "--fail-on=local-copy", "fail if a kernel still copies a parameter to its stack",
     OPTION_CHOOSES(WrapperSettings, fail_on_local_copy, true)},
    {0},
};

static const char *check_optimizer_flag(const char *flag) {
    Printer unused = {0};
    ptxopt_options *options = ptxopt_options_create();
    const char *refusal =
        options ? flags_apply(options, &unused, &wrapper_arena, flag) : "out of memory";
    if (refusal)
        refusal = format("%s", refusal);
    ptxopt_options_destroy(options);
    return refusal;
}

const char *settings_add(WrapperSettings *settings, const char *flag) {
    words_push(&settings->all_flags, flag);
    const OptionRow *own = option_find(wrapper_options, flag);
    if (own)
        return option_apply(own, flag, settings, &wrapper_arena);
    const char *refusal = check_optimizer_flag(flag);
    if (!refusal)
        words_push(&settings->optimizer_flags, flag);
    return refusal;
}

WrapperSettings settings_from_environment(const char *program) {
    WrapperSettings settings = {.printer = printer_create(program)};
    Words flags = split_quoted(getenv("PTXOPT_FLAGS"));
    for (size_t i = 0; i < flags.count; i++) {
        const char *refusal = settings_add(&settings, flags.items[i]);
        if (refusal && !settings.environment_error)
            settings.environment_error = format("in PTXOPT_FLAGS: %s", refusal);
    }
    return settings;
}

bool is_guarded(const WrapperSettings *settings) {
    if (settings->guard != GUARD_BY_LEVEL)
        return settings->guard == GUARD_ALWAYS;
    const char *level = words_prefixed(settings->optimizer_flags, "-O");
    return level && same_text(level, "3");
}

bool is_strict(const WrapperSettings *settings) {
    return settings->strict || settings->fail_on_local_copy;
}

bool wants_figures(const WrapperSettings *settings) {
    return is_guarded(settings) || settings->report || settings->fail_on_local_copy;
}

void raise_objection(WrapperSettings *settings, const char *reason) {
    print_diagnostic(&settings->printer, PTXOPT_ERROR, "%s", reason);
    leave_mark(MARK_OBJECTED);
}

bool tolerate(WrapperSettings *settings, const char *reason) {
    if (is_strict(settings))
        raise_objection(settings, reason);
    else
        print_diagnostic(&settings->printer, PTXOPT_WARNING, "%s; using the original PTX", reason);
    return !is_strict(settings);
}

void give_up(WrapperSettings *settings, Words command, const char *reason) {
    if (tolerate(settings, reason))
        become(command);
    outputs_remove_all();
    leave(exit_status(reason == settings->environment_error ? EXIT_BAD_USAGE : EXIT_FAILURE));
}

void refuse_unchecked(WrapperSettings *settings, const char *what) {
    if (settings->fail_on_local_copy)
        give_up(settings, (Words){0}, format("cannot check %s [--fail-on=local-copy]", what));
}
