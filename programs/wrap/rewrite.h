/* Runs the optimizer in a process of its own, so that not even a crash can break a build. */
#ifndef PROGRAMS_WRAP_REWRITE_H
#define PROGRAMS_WRAP_REWRITE_H

#include "programs/wrap/settings.h"

typedef struct RewrittenFile {
    const char *path;     /* of the result: the input's own if nothing changed or on failure */
    const char *failure;  /* NULL on success */
    const char *messages; /* remarks, statistics and warnings, ready to print */
} RewrittenFile;

/* `name` is what messages call the file. The next rewrite replaces the result. */
RewrittenFile rewrite_file(const WrapperSettings *settings, const char *path, const char *name,
                           Words more_flags);

/* The path of another version, which leaves the result of rewrite_file in its place. */
const char *rewrite_aside(const WrapperSettings *settings, const char *path, Words more_flags);

/* Which passes rewrite which functions, for count_rewrites. */
const char *list_rewrites(const WrapperSettings *settings, const char *path, Words more_flags);

/* Those of one pass in a function. Without `pass`, those of all; without either, all there are. */
size_t count_rewrites(const char *list, const char *pass, const char *function);

/* The functions that one pass rewrites, or any if `pass` is NULL. */
Words rewritten_functions(const char *list, const char *pass);

#endif
