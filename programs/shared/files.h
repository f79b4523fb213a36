/* Reading a whole file, and replacing one all at once or not at all. */
#ifndef DRIVER_CLI_FILES_H
#define DRIVER_CLI_FILES_H

#include <stddef.h>

typedef struct Input {
    char *bytes; /* read-only; a NUL follows the last byte */
    size_t size;
    size_t mapped_size; /* 0 if `bytes` came from malloc */
} Input;

/* These take "-" for the standard stream, and return 0 or an errno value. */
int input_read(const char *path, Input *input);
int output_write(const char *path, const char *bytes, size_t size);
int copy_file(const char *from, const char *to);

/* Leaves a device or a link alone. */
void remove_regular_file(const char *path);

/* The size to give ptxopt_optimize: it counts a final NUL, which saves the library a copy. */
size_t input_size_with_nul(const Input *input);
const char *input_error_text(int error);
void input_release(Input *input);

/* Returns 0 or an errno value. */
int write_all(int descriptor, const char *bytes, size_t size);

#endif
