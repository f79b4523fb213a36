#include "programs/wrap/outputs.h"

#include "programs/shared/output.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct Output {
    const char *path;
    struct timespec written; /* zero if it was not there */
    struct Output *next;
} Output;

static Output *claimed;

bool is_standard_output(const char *path) {
    return same_text(path, "-") || same_text(path, "/dev/stdout") || same_text(path, "/dev/fd/1");
}

bool is_stream(const char *path) {
    struct stat file;
    return same_text(path, "-") || after_prefix(path, "/dev/std") ||
           after_prefix(path, "/dev/fd/") || after_prefix(path, "/proc/self/fd/") ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

static struct timespec time_written(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file.st_mtim : (struct timespec){0};
}

void outputs_claim(Words paths) {
    for (size_t i = 0; i < paths.count; i++) {
        if (is_stream(paths.items[i]))
            continue;
        Output *output = arena_zeroed(&wrapper_arena, 1, sizeof *output);
        *output = (Output){paths.items[i], time_written(paths.items[i]), claimed};
        claimed = output;
    }
}

/* A link stays, and the file that the command wrote through it goes. */
static void remove_output(const Output *output) {
    char target[PATH_MAX];
    if (realpath(output->path, target))
        remove_regular_file(target);
}

void outputs_remove_all(void) {
    for (const Output *output = claimed; output; output = output->next)
        remove_output(output);
}

void outputs_remove_written(void) {
    for (const Output *output = claimed; output; output = output->next) {
        struct timespec now = time_written(output->path);
        if (now.tv_sec != output->written.tv_sec || now.tv_nsec != output->written.tv_nsec)
            remove_output(output);
    }
}
