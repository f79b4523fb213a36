#include "programs/wrap/caches.h"

#include "programs/shared/output.h"
#include "programs/wrap/arguments.h"
#include "programs/wrap/locate.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char keyed_variable[] = "PTXOPT_INTERNAL_KEYED";

enum { DECIMAL = 10 };

/* Whether run_through_ccache is among this process's ancestors. */
static bool is_keyed(void) {
    return getenv(keyed_variable) != NULL;
}

/* The path that links lead to, if the file there has this name. */
static const char *resolved_as(const char *path, const char *name) {
    const char *target = path ? realpath(path, arena_zeroed(&wrapper_arena, PATH_MAX, 1)) : NULL;
    return target && same_text(base_name(target), name) ? target : NULL;
}

static bool is_running(long process, const char *name) {
    return resolved_as(format("/proc/%ld/exe", process), name) != NULL;
}

static long parent_of(long process) {
    const char *status = read_text(format("/proc/%ld/status", process));
    const char *field = status ? strstr(status, "\nPPid:") : NULL;
    return field ? strtol(field + strlen("\nPPid:"), NULL, DECIMAL) : 0;
}

/* A variable replaces ccache's setting, which may come from a file, so ours goes in front of it. */
static const char *extended(const char *ccache, const char *setting, const char *ours,
                            char separator) {
    ChildSetup setup = {.output = scratch_file("setting"), .errors = "/dev/null"};
    int status =
        run_command((Words){(const char *[]){ccache, "--get-config", setting, NULL}, 3}, setup);
    Words lines = split_at(status == 0 ? read_text(setup.output) : NULL, "\n");
    return lines.count ? format("%s%c%s", ours, separator, lines.items[0]) : ours;
}

static const char *key_of(const WrapperSettings *settings) {
    return format("ptxopt %s %s\n", ptxopt_version(), join_quoted(settings->all_flags));
}

void answer_version(const WrapperSettings *settings, Words command) {
    bool is_for_triton = getenv("TRITON_PTXAS_PATH") || getenv("TRITON_PTXAS_BLACKWELL_PATH");
    if (settings->all_flags.count == 0 && !is_for_triton)
        become(command);
    int status = run_command(command, (ChildSetup){0});
    const char *key = key_of(settings);
    if (status == 0 && write_all(STDOUT_FILENO, key, strlen(key)) != 0)
        status = exit_status(EXIT_FAILURE);
    leave(status);
}

void run_through_ccache(WrapperSettings *settings, Words command) {
    const char *ccache = resolved_as(find_program(command.items[0]), "ccache");
    if (!ccache || is_keyed() || is_child_of_blind_ccache())
        return;
    const char *flags = join_quoted(settings->all_flags);
    const char *key = key_of(settings);
    const char *self = link_to_self("ptxopt-cc");
    int error = self ? output_write(scratch_file("key"), key, strlen(key)) : errno;
    if (error)
        give_up(settings, command, format("cannot write a key for ccache: %s", strerror(error)));

    const char *files = format("%s:%s", scratch_file("key"), self);
    Words variables = words_of(format("PTXOPT_FLAGS=%s", flags));
    words_push(&variables, format("%s=1", keyed_variable));
    words_push(&variables,
               format("CCACHE_EXTRAFILES=%s", extended(ccache, "extra_files_to_hash", files, ':')));
    words_push(&variables,
               format("CCACHE_PREFIX=%s", extended(ccache, "prefix_command", self, ' ')));
    leave(run_command(command, (ChildSetup){.variables = variables}));
}

bool is_child_of_blind_ccache(void) {
    return !is_keyed() && is_running(getppid(), "ccache");
}

static bool is_below_blind_ccache(void) {
    /* ccache sets it for all that it starts. */
    if (is_keyed() || !getenv("CCACHE_DISABLE"))
        return false;
    for (long process = getppid(); process > 1; process = parent_of(process))
        if (is_running(process, "ccache"))
            return true;
    return false;
}

void warn_of_blind_ccache(WrapperSettings *settings) {
    if (getenv("PTXOPT_FLAGS") && settings->all_flags.count > 0 && is_below_blind_ccache())
        print_diagnostic(&settings->printer, PTXOPT_WARNING,
                         "ccache cannot see PTXOPT_FLAGS, and will serve this code under other "
                         "flags too; write 'ptxopt-cc ccache COMPILER'");
}

void escape_from_ccache(WrapperSettings *settings) {
    outputs_remove_all();
    /* ccache drops the standard error of this run, and keeps the user's open under this number. */
    const char *descriptor = getenv("UNCACHED_ERR_FD");
    if (descriptor)
        dprintf((int)strtol(descriptor, NULL, DECIMAL),
                "%s: note: this compile is not cached, since ccache cannot see ptxopt's flags; "
                "write 'ptxopt-cc ccache COMPILER'\n",
                settings->printer.program);
    leave(0);
}

Words without_useless_cache(Words command) {
    const char *name = base_name(command.items[0]);
    bool is_useless =
        same_text(name, "sccache") || (same_text(name, "ccache") && is_child_of_blind_ccache());
    bool names_compiler = command.count > 1 && command.items[1][0] != '-';
    return is_useless && names_compiler ? (Words){command.items + 1, command.count - 1} : command;
}

/* Any C compiler's answer will do. sccache then takes the real compiler's name for a second input
 * file, and so runs each command uncached. */
void answer_sccache(Words arguments) {
    if (arguments.count > 0 && same_text(arguments.items[0], "-E") &&
        is_running(getppid(), "sccache"))
        become(with_flags_at(arguments, 0, words_of("cc")));
}

void defeat_hidden_caches(Words *variables) {
    words_push(variables, "CCACHE_DISABLE=1");
    words_push(variables, "CCACHE_PREFIX=");
    /* sccache has no such switch, so it gets a key that never comes again. */
    const char *directory = scratch_directory();
    if (output_write(scratch_file("unique"), directory, strlen(directory)) == 0)
        words_push(variables, format("SCCACHE_EXTRAFILES=%s", scratch_file("unique")));
}
