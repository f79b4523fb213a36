/* Runs ptxopt: the one that $PTXOPT names, or else that of this build. */
#ifndef TESTS_EXPECTATIONS_PROGRAM_H
#define TESTS_EXPECTATIONS_PROGRAM_H

#include <stdio.h>

typedef struct Printed {
    char *output;
    char *messages;
} Printed;

/* `flags` are separated by spaces. Any status but 0 fails the test. */
Printed run_ptxopt(const char *flags, const char *input);
void printed_release(Printed *printed);

/* All of the file's text, from malloc. It closes the file. */
char *read_and_close(FILE *file);

#endif
