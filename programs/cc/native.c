#include "programs/cc/native.h"

#include "programs/wrap/locate.h"
#include "programs/wrap/process.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Started by this link, or found by it on PATH, nvcc puts the scratch directory first. */
static bool link_nvcc(const char *directory) {
    static const char *const needed[] = {"nvcc", "crt"};
    char absolute[PATH_MAX];
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!realpath(directory, absolute) ||
            symlink(format("%s/%s", absolute, needed[i]), scratch_file(needed[i])) != 0)
            return false;
    return true;
}

/* What nvcc makes of `native`: SASS for each GPU that its helper finds, or else its default. */
static Words native_flags(const Compile *compile) {
    Words query = words_of(format("%s/__nvcc_device_query", compile->plan.query));
    words_push(&query, "--silent");
    ChildSetup setup = {.output = scratch_file("devices"), .errors = "/dev/null"};
    Words devices =
        split_at(run_command(query, setup) == 0 ? read_text(setup.output) : NULL, ", \n");
    if (devices.count == 0)
        print_diagnostic(&compile->settings->printer, PTXOPT_WARNING,
                         "no GPU was found for -arch=native, so the default architecture is used");
    Words flags = {0};
    for (size_t i = 0; i < devices.count; i++)
        words_push(&flags, format("-gencode=arch=compute_%s,code=sm_%s", devices.items[i],
                                  devices.items[i]));
    return flags;
}

static Words spell_out_native(const Compile *compile, Words command) {
    Words result = {0};
    for (size_t i = 0; i < command.count; i++) {
        Words here = {command.items + i, 1};
        bool is_split = words_have_either(here, "-arch", "--gpu-architecture") &&
                        i + 1 < command.count && same_text(command.items[i + 1], "native");
        bool is_joined = words_have_either(here, "-arch=native", "--gpu-architecture=native");
        words_extend(&result, is_split || is_joined ? native_flags(compile) : here);
        i += is_split;
    }
    return result;
}

Words around_native(const Compile *compile, Words command) {
    /* A script may start nvcc by its full path. */
    if (!link_nvcc(compile->plan.query) || !is_same_file(command.items[0], scratch_file("nvcc")))
        return spell_out_native(compile, command);
    Words moved = words_copy(command);
    moved.items[0] = scratch_file("nvcc");
    return moved;
}
