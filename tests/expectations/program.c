#include "tests/expectations/program.h"

#include <criterion/criterion.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, MOST_ARGUMENTS = 64 };

char *read_and_close(FILE *file) {
    cr_assert_eq(fseek(file, 0, SEEK_END), 0);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *text = calloc(size + 1, 1);
    cr_assert_eq(fread(text, 1, size, file), size);
    fclose(file);
    cr_assert_eq(strlen(text), size, "a NUL would hide the text after it");
    return text;
}

/* As waitpid gives it. */
static int status_of(char **arguments, FILE *streams[STREAMS]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    pid_t child = 0;
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    cr_assert_eq(error, 0, "cannot run %s: %s", arguments[0], strerror(error));
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Printed run_ptxopt(const char *flags, const char *input) {
    char *chosen = getenv("PTXOPT");
    char *arguments[MOST_ARGUMENTS + 1] = {chosen ? chosen : BUILT_PTXOPT};
    char *words = strdup(flags);
    size_t count = 1;
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
        cr_assert_lt(count, MOST_ARGUMENTS, "too many flags");
        arguments[count++] = word;
    }

    FILE *streams[STREAMS] = {tmpfile(), tmpfile(), tmpfile()};
    cr_assert(streams[0] && streams[1] && streams[2], "cannot make a temporary file");
    cr_assert(fputs(input, streams[0]) >= 0 && fflush(streams[0]) == 0);
    rewind(streams[0]);
    int status = status_of(arguments, streams);
    fclose(streams[0]);
    free(words);

    Printed printed = {read_and_close(streams[1]), read_and_close(streams[2])};
    cr_assert(!WIFSIGNALED(status), "ptxopt %s was ended by signal %d:\n%s", flags,
              WTERMSIG(status), printed.messages);
    cr_assert_eq(WEXITSTATUS(status), 0, "ptxopt %s ended with status %d:\n%s", flags,
                 WEXITSTATUS(status), printed.messages);
    return printed;
}

void printed_release(Printed *printed) {
    free(printed->output);
    free(printed->messages);
}
