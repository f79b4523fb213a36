/* ptxopt-cc: a launcher for nvcc and clang. */
#include "programs/cc/launch.h"
#include "programs/cc/options.h"
#include "programs/shared/flags.h"
#include "programs/wrap/caches.h"
#include "programs/wrap/stand_in.h"

static int wrap(int argc, char **argv) {
    if (argc == 0)
        return EXIT_BAD_USAGE;
    WrapperSettings settings = settings_from_environment(cc_usage.program);
    serve_compiler_step(&settings, argv);
    answer_sccache(words_from(argv + 1));

    char **argument = argv + 1;
    for (; *argument && **argument == '-'; argument++) {
        if (same_text(*argument, "--")) {
            argument++;
            break;
        }
        if (usage_answers(&cc_usage, *argument))
            return flags_finish_listing(&settings.printer);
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
