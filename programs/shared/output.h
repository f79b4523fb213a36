/* Writes a result so that a failure leaves the old file as it was. */
#ifndef PROGRAMS_SHARED_OUTPUT_H
#define PROGRAMS_SHARED_OUTPUT_H

#include <stddef.h>

/* These take "-" for the standard stream, and return 0 or an errno value. */
int output_write(const char *path, const char *bytes, size_t size);
int copy_file(const char *from, const char *to);

/* Leaves a device or a link alone. */
void remove_regular_file(const char *path);

/* Returns 0 or an errno value. */
int write_all(int descriptor, const char *bytes, size_t size);

#endif
