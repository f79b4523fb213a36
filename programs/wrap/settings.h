/* What the user asked of a wrapper, in PTXOPT_FLAGS or on its command line. */
#ifndef PROGRAMS_WRAP_SETTINGS_H
#define PROGRAMS_WRAP_SETTINGS_H

#include "lib/option_table.h"
#include "programs/shared/printer.h"
#include "programs/wrap/words.h"

typedef enum GuardChoice { GUARD_BY_LEVEL, GUARD_ALWAYS, GUARD_NEVER } GuardChoice;

typedef struct WrapperSettings {
    Printer printer;
    Words all_flags;       /* to hand on to another process, refused ones too */
    Words optimizer_flags; /* those that ptxopt(1) takes */
    GuardChoice guard;
    bool strict, report, fail_on_local_copy;
    const char *environment_error; /* why PTXOPT_FLAGS cannot be followed, or NULL */
} WrapperSettings;

/* Its target is a WrapperSettings. */
extern const OptionRow wrapper_options[];

WrapperSettings settings_from_environment(const char *program);

/* Returns NULL, or why the flag was refused. */
const char *settings_add(WrapperSettings *settings, const char *flag);

/* Under -O3, unless --no-guard is given; otherwise with --guard. */
bool is_guarded(const WrapperSettings *settings);

/* --fail-on counts as --strict, since a check that could not run has not passed. */
bool is_strict(const WrapperSettings *settings);
bool wants_figures(const WrapperSettings *settings);

/* Prints an error for which the compile is to fail and leave no output. */
void raise_objection(WrapperSettings *settings, const char *reason);

/* Says why the PTX stays as it was: a warning, or under --strict an error and then false. */
bool tolerate(WrapperSettings *settings, const char *reason);

/* Runs `command` as if there were no wrapper, if `reason` can be tolerated. */
_Noreturn void give_up(WrapperSettings *settings, Words command, const char *reason);

/* `what` passes through by design. Returns unless --fail-on was to check it. */
void refuse_unchecked(WrapperSettings *settings, const char *what);

#endif
