/* ptxopt-ptxas: takes ptxas's arguments, and optimizes the PTX before the real ptxas sees it. */
#include "programs/ptxas/options.h"
#include "programs/shared/flags.h"
#include "programs/wrap/stand_in.h"

static int wrap(int argc, char **argv) {
    WrapperSettings settings = settings_from_environment(ptxas_usage.program);
    Words arguments = {0};
    for (int i = 1; i < argc; i++) {
        if (!option_find(ptxas_usage.own, argv[i])) {
            words_push(&arguments, argv[i]);
            continue;
        }
        const char *refusal = settings_add(&settings, argv[i]);
        if (refusal)
            return flags_refuse(&settings.printer, refusal, NULL);
    }
    stand_in_for_ptxas(&settings, arguments);
}

int main(int argc, char **argv) {
    return run_with_arena(wrap, argc, argv);
}
