/* Reads a whole file or stream with as few copies and page faults as the source allows. */
#ifndef PROGRAMS_SHARED_INPUT_H
#define PROGRAMS_SHARED_INPUT_H

#include <stddef.h>

typedef struct InputFile {
    char *bytes; /* read-only; a NUL follows the last byte */
    size_t size;
    size_t mapped_size; /* 0 if `bytes` came from malloc */
} InputFile;

/* Takes "-" for standard input, and returns 0 or an errno value. */
int input_read(const char *path, InputFile *input);

/* The size to give ptxopt_optimize: it counts a final NUL, which saves the library a copy. */
size_t input_size_with_nul(const InputFile *input);
const char *input_error_text(int error);
void input_release(InputFile *input);

#endif
