/* A compiler's command line. */
#ifndef PROGRAMS_WRAP_ARGUMENTS_H
#define PROGRAMS_WRAP_ARGUMENTS_H

#include "programs/wrap/words.h"

typedef enum Compiler { COMPILER_OTHER, COMPILER_NVCC, COMPILER_CLANG } Compiler;

typedef struct CompilerArguments {
    Words words;     /* those of the command, of the environment and of option files */
    bool has_stream; /* an option file is a pipe, which only the compiler may read */
} CompilerArguments;

CompilerArguments arguments_of(Compiler compiler, Words command);

/* Where the value of the last -o is, or 0. `*offset` is its place within that word. */
size_t find_output(Words command, size_t *offset);

/* `command` with `flags` before its word `position`. */
Words with_flags_at(Words command, size_t position, Words flags);

#endif
