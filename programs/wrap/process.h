/* Child processes and the scratch directory, which is removed however the program ends.
 *
 * From scratch_create on, the signals that end a program are held back. They are taken only while
 * waiting for a child or on leaving, so no handler has to clean up. One that comes while waiting
 * also stops every descendant, and removes the outputs that were begun. */
#ifndef PROGRAMS_WRAP_PROCESS_H
#define PROGRAMS_WRAP_PROCESS_H

#include "programs/wrap/words.h"

#include <sys/types.h>

/* What a child gets that this process does not have. */
typedef struct ChildSetup {
    const char *input, *output, *errors; /* files; NULL leaves a stream as it is */
    Words variables;                     /* NAME=VALUE */
} ChildSetup;

/* Returns the directory's absolute path, or NULL with errno set. */
const char *scratch_create(void);
const char *scratch_directory(void);
const char *scratch_file(const char *name);
void scratch_keep(void);

/* A status here is one from waitpid: 0 is success. No shell is involved. */
int run_command(Words command, ChildSetup setup);
pid_t start_child(void); /* as fork */
int wait_for_child(pid_t child);
const char *describe_status(int status);
int exit_status(int code);

/* Each removes the scratch directory. The first ends this process as `status` ended a child. */
_Noreturn void leave(int status);
_Noreturn void become(Words command);

#endif
