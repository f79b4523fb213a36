/* The stand-ins are links in the scratch directory. */
#include "programs/cc/redirect.h"

#include "programs/cc/native.h"
#include "programs/shared/output.h"
#include "programs/wrap/caches.h"
#include "programs/wrap/locate.h"
#include "programs/wrap/marks.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char *prepended(const char *variable, const char *value, char separator,
                             const char *old) {
    return old && *old ? format("%s=%s%c%s", variable, value, separator, old)
                       : format("%s=%s", variable, value);
}

/* `variable` tells the stand-in where the real tool is. */
static void replace_tool(const Compile *compile, Words *variables, const char *tool,
                         const char *variable, const char *name_in_plan) {
    /* If the tool is missing, the compiler is left to say so. */
    const char *real = name_in_plan ? real_tool(compile, name_in_plan) : NULL;
    if (!real)
        return;
    words_push(variables, format("%s=%s", variable, real));
    if (!link_to_self(tool))
        give_up(compile->settings, compile->command,
                format("cannot stand in for %s: %s", tool, strerror(errno)));
}

/* nvcc's profile puts the toolkit first on PATH. Without the profile, nvcc takes the same
 * variables from the environment, where PATH can be arranged. The flag goes by the environment
 * too, as a script around nvcc might not know it. */
static Words redirect_nvcc(const Compile *compile, Words *variables) {
    const CompilerPlan *plan = &compile->plan;
    const char *path = plan_variable(plan, "PATH");
    words_extend(variables, plan->variables);
    words_push(variables,
               prepended("PATH", scratch_directory(), ':', path ? path : getenv("PATH")));
    words_push(variables, prepended("NVCC_PREPEND_FLAGS", "--dont-use-profile", ' ',
                                    getenv("NVCC_PREPEND_FLAGS")));
    /* Found on the user's PATH, where a script of that name may come before the toolkit. */
    const char *program = find_program(compile->command.items[0]);
    Words command = words_copy(compile->command);
    if (program)
        command.items[0] = program;
    return plan->query ? around_native(compile, command) : command;
}

/* clang hashes its arguments into symbol names, so a scratch path among them would make each build
 * differ. It is added only to overrule the user's own --ptxas-path or -B. */
static Words redirect_clang(const Compile *compile, Words *variables) {
    const char *directory = scratch_directory();
    words_push(variables, prepended("COMPILER_PATH", directory, ':', getenv("COMPILER_PATH")));
    Words command = compile->command;
    CompilerPlan plan = plan_of(COMPILER_CLANG, command, *variables);
    if (plan.fatbinary && !after_prefix(plan.fatbinary, directory))
        command = with_flags_at(command, 1, words_of(format("-B%s", directory)));
    if (!plan.ptxas || after_prefix(plan.ptxas, directory))
        return command;
    const char *flag = format("--ptxas-path=%s", scratch_file("ptxas"));
    const char *edits = getenv("CCC_OVERRIDE_OPTIONS"); /* which have the last word */
    if (edits && strstr(edits, "--ptxas-path")) {
        words_push(variables, format("CCC_OVERRIDE_OPTIONS=%s +%s", edits, flag));
        return command;
    }
    size_t end_of_options = 1;
    while (end_of_options < command.count && !same_text(command.items[end_of_options], "--"))
        end_of_options++;
    return with_flags_at(command, end_of_options, words_of(flag));
}

/* Only the user's own command can tell whose fault a failure is. If it fails as well, its
 * diagnostics have been seen already. */
static int run_again_unchanged(const Compile *compile, int first_status) {
    ChildSetup setup = {.output = scratch_file("again.out"), .errors = scratch_file("again.log")};
    int status = run_command(compile->command, setup);
    if (status == first_status)
        return status;
    copy_file(setup.output, "-");
    const char *log = read_text(setup.errors);
    fputs(log ? log : "", stderr);
    if (status == 0)
        tolerate(compile->settings, "the compiler failed with ptxopt-cc, but not without it");
    return status;
}

static bool missed_a_step(const CompilerPlan *plan) {
    return (plan->assembles && !has_mark(MARK_PTXAS_RAN)) ||
           (plan->fatbinary && !has_mark(MARK_FATBINARY_RAN));
}

int run_with_stand_ins(const Compile *compile) {
    WrapperSettings *settings = compile->settings;
    const CompilerPlan *plan = &compile->plan;
    Words variables = {0};
    replace_tool(compile, &variables, "ptxas", "PTXOPT_PTXAS", plan->ptxas);
    replace_tool(compile, &variables, "fatbinary", FATBINARY_VARIABLE, plan->fatbinary);
    words_push(&variables, format(LAUNCH_VARIABLE "=%s", scratch_directory()));
    words_push(&variables, format(OPTIONS_VARIABLE "=%s", join_quoted(plan->ptxas_options)));
    words_push(&variables, format("PTXOPT_FLAGS=%s", join_quoted(settings->all_flags)));
    defeat_hidden_caches(&variables);
    Words command = compile->compiler == COMPILER_NVCC ? redirect_nvcc(compile, &variables)
                                                       : redirect_clang(compile, &variables);

    int status = run_compiler(compile, command, (ChildSetup){.variables = variables});
    if (status == 0 && missed_a_step(plan) &&
        !tolerate(settings, "the compiler did not run its steps through ptxopt-cc")) {
        outputs_remove_all();
        return exit_status(EXIT_FAILURE);
    }
    if (status == 0 || WIFSIGNALED(status))
        return status;
    if (has_mark(MARK_OBJECTED))
        outputs_remove_all();
    /* With a step's mark, a failure under --run may be the program's, which must run only once. */
    bool may_have_run = compile->runs_program && !missed_a_step(plan);
    if (is_strict(settings) || plan->reads_stream || may_have_run)
        return status;
    return run_again_unchanged(compile, status);
}
