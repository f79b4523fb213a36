#include "programs/shared/output.h"

#include "programs/shared/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

int write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t count = write(descriptor, bytes, size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count < 0 ? errno : EIO;
        bytes += count;
        size -= (size_t)count;
    }
    return 0;
}

/* Network file systems report a full disk only on close. */
static int write_and_close(int descriptor, const char *bytes, size_t size) {
    int error = write_all(descriptor, bytes, size);
    if (close(descriptor) != 0 && !error)
        error = errno;
    return error;
}

/* Replaces the last component of `path` by `name`, or all of it if `name` is absolute. */
static int move_to_sibling(char path[PATH_MAX], const char *name) {
    const char *slash = strrchr(path, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    size_t size = strlen(name) + 1;
    if (kept + size > PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + kept, name, size);
    return 0;
}

/* /dev/fd/N and its kin stand for an open file, which its holder would lose in a rename. */
static bool is_descriptor_link(const struct stat *link) {
    struct stat proc;
    return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

/* Unlike realpath, this also finds where a dangling link points. */
static int follow_links(char path[PATH_MAX], bool *is_descriptor) {
    for (int depth = 0; depth < MAX_LINKS; depth++) {
        struct stat status;
        if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
            return 0;
        *is_descriptor = is_descriptor_link(&status);
        if (*is_descriptor)
            return 0;
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return errno;
        target[length] = '\0';
        int error = move_to_sibling(path, target);
        if (error)
            return error;
    }
    return ELOOP;
}

static int write_in_place(const char *path, const struct stat *file, const char *bytes,
                          size_t size) {
    /* Opening /dev/stdout anew would truncate a file that the shell is appending to. */
    struct stat standard;
    if (fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
        standard.st_ino == file->st_ino)
        return write_all(STDOUT_FILENO, bytes, size);
    int descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return descriptor < 0 ? errno : write_and_close(descriptor, bytes, size);
}

static mode_t mode_of_new_file(void) {
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static int write_and_rename(const char *path, const struct stat *old, const char *bytes,
                            size_t size) {
    char temporary[PATH_MAX];
    memcpy(temporary, path, strlen(path) + 1);
    int error = move_to_sibling(temporary, ".ptxopt-XXXXXX");
    if (error)
        return error;
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    /* Not every user or file system can set these, and the contents matter more. */
    if (old)
        (void)!fchown(descriptor, old->st_uid, old->st_gid);
    fchmod(descriptor, old ? old->st_mode & ACCESSPERMS : mode_of_new_file());
    error = write_and_close(descriptor, bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

int output_write(const char *path, const char *bytes, size_t size) {
    if (strcmp(path, "-") == 0)
        return write_all(STDOUT_FILENO, bytes, size);

    char target[PATH_MAX] = "";
    bool is_descriptor = false;
    int error = move_to_sibling(target, path);
    if (!error)
        error = follow_links(target, &is_descriptor);
    if (error)
        return error;

    struct stat old;
    bool exists = stat(target, &old) == 0;
    if (exists && (is_descriptor || !S_ISREG(old.st_mode)))
        return write_in_place(target, &old, bytes, size);
    if (exists && access(target, W_OK) != 0)
        return errno;

    /* A signal waits until the temporary file is gone. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    error = write_and_rename(target, exists ? &old : NULL, bytes, size);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

int copy_file(const char *from, const char *to) {
    InputFile input;
    int error = input_read(from, &input);
    if (!error)
        error = output_write(to, input.bytes, input.size);
    input_release(&input);
    return error;
}

void remove_regular_file(const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
}
