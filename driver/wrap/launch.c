/* The compiler is made to find this program under the names ptxas and fatbinary, by way of links
 * in the scratch directory. Where the PTX is itself the product, it is rewritten afterwards. */
#include "driver/wrap/launch.h"

#include "driver/cli/files.h"
#include "driver/wrap/job.h"
#include "driver/wrap/locate.h"
#include "driver/wrap/plan.h"
#include "driver/wrap/process.h"
#include "driver/wrap/stand_in.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Launch {
    Settings *settings;
    Words command;
    Compiler compiler;
    Plan plan;
    const char *directory;
} Launch;

/* A file in the scratch directory, which shows that a step came back to this program. */
static const char visit_mark[] = "visited";

static void prepend_to(const char *variable, const char *value, char separator) {
    const char *old = getenv(variable);
    setenv(variable, old && *old ? format("%s%c%s", value, separator, old) : value, true);
}

/* The compiler's temporary files go with ours, even if a signal stops it. Only the files that
 * clang leaves for a bug report must stay where they would have been. */
static void gather_temporary_files(const Launch *launch) {
    const char *usual = getenv("TMPDIR");
    setenv("CLANG_CRASH_DIAGNOSTICS_DIR", usual ? usual : P_tmpdir, false);
    setenv("TMPDIR", launch->directory, true);
}

/* Notes in `variable` where the compiler would have found the tool that a step calls `name`. */
static bool export_real_tool(const Launch *launch, const char *variable, const char *name) {
    const char *path_list = plan_variable(&launch->plan, "PATH");
    const char *path =
        strchr(name, '/') ? name : find_on_path(name, path_list ? path_list : getenv("PATH"));
    return path && setenv(variable, path, true) == 0;
}

static void replace_tool(const Launch *launch, const char *tool, const char *variable,
                         const char *name_in_plan) {
    /* If the tool is missing, the compiler is left to say so. */
    if (!name_in_plan || !export_real_tool(launch, variable, name_in_plan))
        return;
    const char *self = own_path();
    if (!self || symlink(self, scratch_file(tool)) != 0)
        give_up(launch->settings, launch->command,
                format("cannot stand in for %s: %s", tool, strerror(errno)));
}

/* nvcc's profile puts the toolkit first on PATH. Without the profile, nvcc takes the same
 * variables from the environment, where PATH can be arranged. The flag goes by the environment
 * too, as a script around nvcc might not know it. */
static Words redirect_nvcc(const Launch *launch) {
    for (size_t i = 0; i < launch->plan.variables.count; i++)
        putenv(format("%s", launch->plan.variables.items[i]));
    prepend_to("PATH", launch->directory, ':');
    prepend_to("NVCC_PREPEND_FLAGS", "--dont-use-profile", ' ');
    return launch->command;
}

/* clang hashes its arguments into symbol names, so a scratch path among them would make each build
 * differ. It is added only to overrule the user's own --ptxas-path or -B. */
static Words redirect_clang(const Launch *launch) {
    prepend_to("COMPILER_PATH", launch->directory, ':');
    Plan plan = plan_of(COMPILER_CLANG, launch->command);
    Words flags = {0};
    if (plan.fatbinary && !after_prefix(plan.fatbinary, launch->directory))
        words_push(&flags, format("-B%s", launch->directory));
    Words command = with_leading_flags(launch->command, flags);
    if (plan.ptxas && !after_prefix(plan.ptxas, launch->directory))
        words_push(&command, format("--ptxas-path=%s", scratch_file("ptxas")));
    return command;
}

static int run_with_stand_ins(const Launch *launch) {
    replace_tool(launch, "ptxas", "PTXOPT_PTXAS", launch->plan.ptxas);
    replace_tool(launch, "fatbinary", FATBINARY_VARIABLE, launch->plan.fatbinary);
    setenv(LAUNCH_VARIABLE, launch->directory, true);
    setenv("PTXOPT_FLAGS", join_quoted(launch->settings->all_flags), true);
    gather_temporary_files(launch);
    /* ccache, posing as the compiler, would return code made under other promises. */
    setenv("CCACHE_DISABLE", "1", true);
    bool is_nvcc = launch->compiler == COMPILER_NVCC;
    int status = run(is_nvcc ? redirect_nvcc(launch) : redirect_clang(launch), (Streams){0});
    if (status == 0 && access(scratch_file(visit_mark), F_OK) != 0 &&
        !tolerate(launch->settings, "the compiler did not run its steps through ptxopt-cc"))
        return exit_status(EXIT_FAILURE);
    return status;
}

static bool is_standard_output(const char *path) {
    return equal(path, "-") || equal(path, "/dev/stdout") || equal(path, "/dev/fd/1");
}

static int optimize_product(const Launch *launch, const char *from, const char *to,
                            const char *ptxas) {
    struct stat file;
    if (stat(from, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    Job job = {
        .settings = launch->settings, .input = from, .name = equal(to, "-") ? "<stdout>" : to};
    int status = job_check(&job, ptxas);
    int error = status == 0 && !equal(job.ptx, to) ? copy_file(job.ptx, to) : 0;
    if (error)
        print_diagnostic(&launch->settings->printer, PTXOPT_ERROR, "cannot write '%s': %s",
                         job.name, strerror(error));
    if ((status != 0 || error) && !equal(to, "-"))
        remove_regular_file(to);
    return error ? exit_status(EXIT_FAILURE) : status;
}

static int run_and_optimize_products(const Launch *launch) {
    Words products = launch->plan.ptx_files;
    const char *captured = is_standard_output(products.items[0]) ? scratch_file("stdout") : NULL;
    if (launch->compiler == COMPILER_NVCC)
        export_real_tool(launch, "PTXOPT_PTXAS", "ptxas");
    gather_temporary_files(launch);
    int status = run(launch->command, (Streams){.output = captured});
    const char *ptxas = find_ptxas();
    if (captured)
        return status != 0 ? status : optimize_product(launch, captured, "-", ptxas);
    for (size_t i = 0; status == 0 && i < products.count; i++)
        status = optimize_product(launch, products.items[i], products.items[i], ptxas);
    return status;
}

static bool only_lists_steps(Words command) {
    return words_have(command, "--dryrun") || words_have(command, "-dryrun") ||
           words_have(command, "-###");
}

static bool names_cuda_source(Words command) {
    for (size_t i = 1; i < command.count; i++) {
        const char *extension = strrchr(command.items[i], '.');
        if (extension && equal(extension, ".cu"))
            return true;
    }
    return false;
}

void serve_compiler_step(Settings *settings, char *const *argv) {
    const char *directory = getenv(LAUNCH_VARIABLE);
    bool is_ptxas = equal(base_name(argv[0]), "ptxas");
    if (!directory || !(is_ptxas || equal(base_name(argv[0]), "fatbinary")))
        return;
    output_write(format("%s/%s", directory, visit_mark), "", 0);
    if (is_ptxas)
        stand_in_for_ptxas(settings, words_from(argv + 1));
    stand_in_for_fatbinary(settings, words_from(argv + 1));
}

void launch_compiler(Settings *settings, Words command) {
    if (only_lists_steps(command) || getenv(LAUNCH_VARIABLE))
        become(command);
    Launch launch = {.settings = settings, .command = command, .directory = scratch_create()};
    if (!launch.directory)
        give_up(settings, command,
                format("cannot make a temporary directory: %s", strerror(errno)));

    launch.compiler = identify_compiler(command.items[0]);
    if (launch.compiler == COMPILER_OTHER && names_cuda_source(command))
        give_up(settings, command, format("'%s' is neither nvcc nor clang", command.items[0]));
    if (launch.compiler == COMPILER_OTHER)
        become(command);

    launch.plan = plan_of(launch.compiler, command);
    const Plan *plan = &launch.plan;
    if (plan->defers_to_link && !plan->assembles) {
        fprintf(stderr,
                "%s: note: with link-time optimization (-dlto) there is no ptxas step, so this "
                "file is compiled unchanged\n",
                settings->printer.program);
        become(command);
    }
    bool consumes_ptx = plan->assembles || plan->fatbinary;
    if (plan->is_debug || !(consumes_ptx || plan->ptx_files.count > 0))
        become(command);
    if (settings->environment_error)
        give_up(settings, command, settings->environment_error);
    if (plan->wants_coherent_loads)
        settings_add(settings, coherent_loads_flag);
    leave(consumes_ptx ? run_with_stand_ins(&launch) : run_and_optimize_products(&launch));
}
