#include "programs/wrap/locate.h"

#include "programs/wrap/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char tried_variable[] = "PTXOPT_INTERNAL_TRIED";

bool is_same_file(const char *one, const char *other) {
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_other_program(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK) != 0 ||
        is_same_file(path, "/proc/self/exe"))
        return false;
    Words tried = split_quoted(getenv(tried_variable));
    for (size_t i = 0; i < tried.count; i++)
        if (is_same_file(path, tried.items[i]))
            return false;
    return true;
}

const char *link_to_self(const char *name) {
    char self[PATH_MAX];
    const char *link = scratch_file(name);
    return realpath("/proc/self/exe", self) && symlink(self, link) == 0 ? link : NULL;
}

const char *find_on_path(const char *name, const char *path_list) {
    Words directories = split_at(path_list, ":");
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = format("%s/%s", directories.items[i], name);
        if (is_other_program(path))
            return path;
    }
    return NULL;
}

const char *find_program(const char *name) {
    return strchr(name, '/') ? name : find_on_path(name, getenv("PATH"));
}

static const char *search_for_ptxas(const char *named) {
    if (named && *named && is_other_program(named))
        return same_text(named, base_name(named)) ? format("./%s", named) : named;
    /* Another version's ptxas is no substitute for a misspelt one. */
    if (named && *named && access(named, X_OK) != 0)
        return NULL;
    const char *found = find_on_path("ptxas", getenv("PATH"));
    const char *homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t i = 0; !found && i < sizeof homes / sizeof *homes; i++)
        found = find_on_path("bin/ptxas", homes[i]);
    return found;
}

const char *find_ptxas(const char *named) {
    const char *found = search_for_ptxas(named);
    if (found) {
        Words tried = split_quoted(getenv(tried_variable));
        words_push(&tried, found);
        setenv(tried_variable, join_quoted(tried), true);
    }
    return found;
}

bool is_inner_wrapper(void) {
    return getenv(tried_variable) != NULL;
}
