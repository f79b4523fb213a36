/* Decides how a command is run: unchanged, with stand-ins, or with its PTX rewritten afterwards. */
#include "programs/cc/launch.h"

#include "programs/cc/products.h"
#include "programs/cc/redirect.h"
#include "programs/wrap/caches.h"
#include "programs/wrap/marks.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool only_lists_steps(Words arguments) {
    return words_have_either(arguments, "--dryrun", "-dryrun") || words_have(arguments, "-###");
}

static bool seems_to_compile_cuda(Words command) {
    if (words_have(command, "-E"))
        return false;
    for (size_t i = 1; i < command.count; i++) {
        const char *argument = command.items[i];
        const char *extension = strrchr(argument, '.');
        if ((extension && same_text(extension, ".cu")) || same_text(base_name(argument), "nvcc") ||
            (same_text(command.items[i - 1], "-x") && after_prefix(argument, "cu")))
            return true;
    }
    return false;
}

static _Noreturn void run_other_program(WrapperSettings *settings, Words command, Words as_given) {
    if (seems_to_compile_cuda(command))
        give_up(settings, as_given,
                format("'%s' is neither nvcc nor clang: put ptxopt-cc right before the compiler",
                       command.items[0]));
    become(as_given);
}

/* A script may hide the listing, or drop the flag that asks for it. */
static bool should_have_steps(Words command) {
    if (words_have_either(command, "--version", "--help"))
        return false;
    for (size_t i = 1; i < command.count; i++)
        if (strchr(base_name(command.items[i]), '.') && access(command.items[i], R_OK) == 0)
            return true;
    return false;
}

/* The command may be wrong, and then the compiler is left to say so. Under --strict it is not run,
 * as there is no telling what it would leave behind. */
static _Noreturn void run_unlisted(const Compile *compile, Words as_given) {
    const CompilerPlan *plan = &compile->plan;
    const char *reason = format("'%s %s' did not list the steps (%s)", compile->command.items[0],
                                listing_flag(compile->compiler), describe_status(plan->status));
    if (!is_strict(compile->settings)) {
        int status = run_command(as_given, (ChildSetup){0});
        if (status == 0)
            tolerate(compile->settings, reason);
        leave(status);
    }
    for (size_t i = 0; i < plan->errors.count; i++)
        fprintf(stderr, "%s\n", plan->errors.items[i]);
    raise_objection(compile->settings, reason);
    outputs_remove_written(); /* a script may have dropped the flag, and compiled */
    leave(plan->status ? plan->status : exit_status(EXIT_FAILURE));
}

/* The PTX files that are left when the compiler is done. */
static Words products_of(const CompilerPlan *plan) {
    Words products = {0};
    for (size_t i = 0; i < plan->ptx_files.count; i++)
        if (words_have(plan->outputs, plan->ptx_files.items[i]))
            words_push(&products, plan->ptx_files.items[i]);
    return products;
}

static bool has_device_code(const CompilerPlan *plan) {
    return plan->assembles || plan->fatbinary || plan->ptx_files.count > 0 ||
           plan->defers_to_link || plan->stops_at_ir;
}

/* Why ptxas will not see, optimized, all the device code that the command compiles; or NULL. */
static const char *why_unchecked(const CompilerPlan *plan) {
    if (plan->is_debug)
        return "a debug compile (-G)";
    if (plan->defers_to_link)
        return "code that is left to link-time optimization (-dlto)";
    return plan->stops_at_ir ? "a compile that makes no PTX" : NULL;
}

/* A program that is run stays, however that ends. */
static void claim_outputs(const Compile *compile, Words paths) {
    if (!compile->runs_program)
        outputs_claim(paths);
}

static _Noreturn void run_listed(Compile *compile, Words as_given) {
    WrapperSettings *settings = compile->settings;
    CompilerPlan *plan = &compile->plan;
    if (!has_device_code(plan))
        become(as_given);
    claim_outputs(compile, plan->outputs);
    if (is_child_of_blind_ccache())
        escape_from_ccache(settings);
    if (why_unchecked(plan))
        refuse_unchecked(settings, why_unchecked(plan));
    if (plan->defers_to_link && !plan->assembles) {
        fprintf(stderr,
                "%s: note: with link-time optimization (-dlto) there is no ptxas step, so this "
                "file is compiled unchanged\n",
                settings->printer.program);
        become(as_given);
    }
    if (plan->is_debug || plan->stops_at_ir)
        become(as_given);
    if (settings->environment_error)
        give_up(settings, as_given, settings->environment_error);
    warn_of_blind_ccache(settings);
    if (plan->assembles || plan->fatbinary)
        leave(run_with_stand_ins(compile));
    plan->ptx_files = products_of(plan);
    if (plan->ptx_files.count == 0)
        become(as_given);
    leave(run_and_optimize_products(compile));
}

void launch_compiler(WrapperSettings *settings, Words as_given) {
    if (only_lists_steps(as_given) || getenv(LAUNCH_VARIABLE))
        become(as_given);
    /* A Makefile and its user may each have added the launcher. */
    const char *program = as_given.items[0];
    if (same_text(base_name(program), settings->printer.program)) {
        setenv("PTXOPT_FLAGS", join_quoted(settings->all_flags), true);
        become(as_given);
    }
    if (!scratch_create())
        give_up(settings, as_given,
                format("cannot make a temporary directory: %s", strerror(errno)));
    Words command = without_useless_cache(as_given);
    run_through_ccache(settings, command);

    Compile compile = {settings, command, identify_compiler(command.items[0])};
    if (compile.compiler == COMPILER_OTHER)
        run_other_program(settings, command, as_given);
    CompilerArguments arguments = arguments_of(compile.compiler, command);
    if (only_lists_steps(arguments.words))
        become(as_given);
    if (arguments.has_stream)
        give_up(settings, as_given, "an option file is a pipe, which can be read only once");
    compile.runs_program = words_have_either(arguments.words, "--run", "-run");
    const char *output = words_after(command, "-o");
    if (output)
        claim_outputs(&compile, words_of(output));
    compile.plan = plan_of(compile.compiler, command, (Words){0});
    if (compile.plan.status != 0 || (!compile.plan.has_steps && should_have_steps(command)))
        run_unlisted(&compile, as_given);
    run_listed(&compile, as_given);
}
