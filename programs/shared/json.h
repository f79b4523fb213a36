/* Messages as JSON. */
#ifndef PROGRAMS_SHARED_JSON_H
#define PROGRAMS_SHARED_JSON_H

#include "include/ptxopt.h"

#include <stdio.h>

/* Valid whatever the bytes: one that is not part of a UTF-8 character becomes U+FFFD. */
void json_print_string(FILE *stream, const char *text);

/* One object on one line. `file` names the PTX, and may be NULL. */
void json_print_message(FILE *stream, const ptxopt_message *message, const char *file);

#endif
