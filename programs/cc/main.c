/* ptxopt-cc: a launcher for nvcc and clang. */
#include "programs/cc/launch.h"
#include "programs/shared/flags.h"
#include "programs/wrap/caches.h"
#include "programs/wrap/stand_in.h"

static void print_help(void) {
    printf("Usage: ptxopt-cc [options] COMPILER ARGS...\n"
           "Runs nvcc or clang so that its SASS and its embedded PTX are optimized:\n"
           "\n"
           "  cmake -DCMAKE_CUDA_COMPILER_LAUNCHER=ptxopt-cc ...\n"
           "\n"
           "Options are read from PTXOPT_FLAGS first. If ptxopt fails or ptxas refuses its\n"
           "output, the original PTX is used, with a warning.\n"
           "\n"
           "%s"
           "  --help, --version\n"
           "\n"
           "%s",
           wrapper_flags_help, optimizer_flags_help);
}

static int wrap(int argc, char **argv) {
    if (argc == 0)
        return EXIT_BAD_USAGE;
    WrapperSettings settings = settings_from_environment("ptxopt-cc");
    serve_compiler_step(&settings, argv);
    answer_sccache(words_from(argv + 1));

    char **argument = argv + 1;
    for (; *argument && **argument == '-'; argument++) {
        if (same_text(*argument, "--")) {
            argument++;
            break;
        }
        if (same_text(*argument, "--help") || same_text(*argument, "-h")) {
            print_help();
            return flags_finish_listing(&settings.printer);
        }
        if (same_text(*argument, "--version")) {
            printf("ptxopt-cc %s\n", ptxopt_version());
            return flags_finish_listing(&settings.printer);
        }
        const char *refusal = settings_add(&settings, *argument);
        if (refusal)
            return flags_refuse(&settings.printer, refusal, NULL);
    }
    if (!*argument)
        return flags_refuse(&settings.printer, "no compiler was named", NULL);
    launch_compiler(&settings, words_from(argument));
}

int main(int argc, char **argv) {
    return run_with_arena(wrap, argc, argv);
}
